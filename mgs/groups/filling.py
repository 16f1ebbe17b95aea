"""Putting words into a sentence, with the article and the capital to match."""

import re

from mgs.markers import Span

_SLOT = re.compile(r"\{([^{}]*)\}")


def with_article(phrase: str) -> str:
    vowel_sound = re.match(
        r"(?i)(?!eu|uk|uga|uru|uni(?!mp|nt|nf|ns)|us[eu]|ut[io]|one\b)[aeiou]|hon[eo]|hour|heir|8|1[18](?!\d)", phrase
    )
    return f"{'an' if vowel_sound else 'a'} {phrase}"


def slots(template: str) -> list[str]:
    return _SLOT.findall(template)


def fill(template: str, grammar: bool = True, /, **words: str) -> str:
    """Fill `{slots}`, with a or an to match and a capital at the start of a sentence.

    Without `grammar`, for a template in any language, words stand as they are given and other braces stay.
    """
    if not grammar:
        return _SLOT.sub(lambda match: words.get(match[1], match[0]), template)
    for match in reversed(list(_SLOT.finditer(template))):
        template = replace(template, match.span(), words[match[1]])
    return template


def replace(text: str, span: Span, phrase: str) -> str:
    """Put `phrase` at `span`, with a or an to match and a capital at the start of a sentence."""
    before, after = text[: span[0]], text[span[1] :]
    if article := re.search(r"\b[Aa]n? $", before):
        before, phrase = before[: article.start()], with_article(phrase)
    if re.search(r"(^[\W\d]*|(?:[.!?][\"”]?\s+|\n\n)[\"“]?)\Z", before):
        phrase = phrase[:1].upper() + phrase[1:]
    return before + phrase + after
