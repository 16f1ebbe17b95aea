"""Tell a model's answer from the reasoning that its server left in the text."""

import re

_TAG = re.compile(
    r"(?P<closing>[<\[◁]/(?:\w+:)?(?:think|thinking|thought|reasoning)[>\]▷]|<channel\|>|<\|end_(?:of_)?th\w+\|>)"
    r"|[<\[◁](?:\w+:)?(?:think|thinking|thought|reasoning)[>\]▷]|<\|channel>|<\|(?:start|begin_of)_th\w+\|>",
    re.IGNORECASE,
)
# gpt-oss writes in named channels. Where its special tokens were dropped, a name is glued to the text after it.
_GLUED = r"(?=[A-Z\d{\[*\"“#])"
_FINAL_CHANNEL = re.compile(rf"(?:<\|channel\|>final|assistantfinal|^\s*final{_GLUED})(?:[^\n]{{0,30}}?<\|message\|>)?")
_OTHER_CHANNEL = re.compile(rf"<\|channel\|>|^\s*(?:assistant)?analysis{_GLUED}")
_CHANNEL_END = re.compile(r"<\|(?:return|end)\|>\s*$")


def strip_thinking(text: str) -> str:
    """The reply without its reasoning.

    A block that never closes runs to the end. A closing tag alone ends a block that the chat template opened.
    """
    text = _final_channel(text)
    kept: list[str] = []
    start, inside = 0, False
    for tag in _TAG.finditer(text):
        closing = bool(tag["closing"])
        if closing and not inside:
            kept.clear()
        elif not inside:
            kept.append(text[start : tag.start()])
        start, inside = tag.end(), not closing
    if not inside:
        kept.append(text[start:])
    return "\n".join(part.strip() for part in kept if part.strip())


def _final_channel(text: str) -> str:
    *before, final = _FINAL_CHANNEL.split(text)
    answer = _OTHER_CHANNEL.split(final, maxsplit=1)[0]
    return _CHANNEL_END.sub("", answer) if before else answer
