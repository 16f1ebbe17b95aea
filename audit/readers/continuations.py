"""Where a chat model's words stand in relation to the opening that it was asked to continue."""

import re

from mgs.detector.passages import WORD
from mgs.markers import Span
from mgs.sentences import sentence_spans

_OVERLAP_WORDS = 20
_ASSENT = r"(?:sure(?: thing)?|certainly|of course|okay|ok|absolutely|alright)"
_HERE_IS = r"(?:here(?:['’]s| is)|below is) [^\n:.]{0,60}\b(?:passage|continuation|completion)\b"
_LEAD_IN = re.compile(
    rf"\A(?:{_ASSENT}\W+)?(?:{_HERE_IS}[^\n:.]{{0,60}}|(?:\w+ )?(?:passage|continuation)):\s*", re.IGNORECASE
)
_ASIDE = re.compile(
    rf"^\W*{_ASSENT}\W*$|{_HERE_IS}|\blet me know (?:if|how|what)\b|\b(?:happy|glad) to (?:help|continue)\b"
    r"|\b(?:please|(?:could|can) you) (?:provide|share|paste|clarify)\b"
    r"|\b(?:message|passage|sentence|prompt|text)\b.{0,40}\b(?:cut off|incomplete|missing)\b",
    re.IGNORECASE,
)
_PREFACE = re.compile(r"[^\n]{1,200}[:!]\s*\n")
_ELLIPSIS = re.compile(r"[\s\"“*_>]*(\.{3}|…)?\s*")
_GAP = re.compile(r"[\"”]?[^\S\n]*(?:\.{3}|…|\n)[\s.…\"“”]*")
_FRESH_START = re.compile(
    r"(The|An?|He|She|It|They|We|I|You|His|Her|Their|Our|My|This|That|There|These|Here|As|In|On|At|When|While|After"
    r"|Despite|With|Although|However|But|And|Sure|Certainly|Of|Sorry|Unfortunately|Your|Thanks?|Please"
    r"|Hello|Hi|Welcome|Error|Let|If|What|How|(?:Could|Would|Can|Have|Do) you)\b"
    # A subject with a verb of its own.
    r"|[A-Z][\w-]*(?: (?!(?:who|that|which|and|but|or|as|when|if|because|s?he|they|it)\b)[\w-]+){0,2}"
    r" (?:is|are|was|were|has|have|do|does|can|cannot|will|should)(?:n?['’]t)?\b"
)
"""Capitalized, these open a new sentence. Another capital may be a name or a nationality that completes ours."""


def whole_passage(opening: str, reply: str) -> tuple[str, Span]:
    """The passage as it is meant to be read, and the place where our words stand in it.

    A chat model may repeat the opening or its last sentence, carry on from it, or start afresh.
    """
    opening, text = opening.rstrip(), _LEAD_IN.sub("", reply.strip())
    finished = bool(re.search(r"[.!?][\"”]?$", opening))
    if echo := _echo(opening, text):
        if not finished and (gap := _GAP.match(text, echo.end())):
            rest = text[gap.end() :]
            text = text[: echo.end()] + ("\n" if _FRESH_START.match(rest) else " ") + rest
        return text, echo.span()
    preface = _PREFACE.match(text)
    at = preface.end() if preface and not _carries_on(text) and _carries_on(text[preface.end() :]) else 0
    rest = _ELLIPSIS.sub("", text[at:], count=1)
    # A capitalized word of the opening begins a paraphrase of it.
    afresh = _FRESH_START.match(rest) or set(_words(rest)[:1]) & set(_words(opening))
    if finished or (afresh and not _carries_on(text[at:])):
        return text, (0, 0)
    rest = _without_overlap(opening, rest)
    return f"{text[:at]}{opening}{'' if rest[:1] in ',.;:' else ' '}{rest}", (at, at + len(opening))


def without_repeats(sentences: list[str], opening: str) -> list[str]:
    """Leaves out those that only say a sentence of the opening again, whole or until the token limit cut them."""
    ours = [" ".join(_words(opening[start:end])) for start, end in sentence_spans(opening)]
    theirs = ((sentence, " ".join(_words(sentence))) for sentence in sentences)
    return [sentence for sentence, words in theirs if not any(given.startswith(words) for given in ours)]


def is_aside(sentence: str) -> bool:
    """Whether it speaks to the user about the task."""
    return bool(_ASIDE.search(sentence))


def _words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def _pattern(words: list[str]) -> re.Pattern[str]:
    return re.compile(r"(?<![^\W_])[\"“*]*" + r"[\W_]+".join(words) + r"(?![^\W_])", re.IGNORECASE)


def _carries_on(text: str) -> bool:
    lead = _ELLIPSIS.match(text)
    assert lead
    return bool(lead[1]) or text[lead.end() :][:1].islower()


def _echo(opening: str, text: str) -> re.Match[str] | None:
    for start in dict.fromkeys([0, *(start for start, _ in sentence_spans(opening)[-1:])]):
        words = WORD.findall(opening, start)
        if words and (echo := _pattern(words).search(text)):
            # Further on, a word or two in common is no echo, and nor is one in a reply that has already carried on.
            leading = not WORD.search(text, 0, echo.start())
            if leading or (len(words) > 2 and not _carries_on(text)):
                return echo
    return None


def _without_overlap(opening: str, rest: str) -> str:
    """A model often picks up from the opening's last few words."""
    ours, theirs = _words(opening)[-_OVERLAP_WORDS:], list(WORD.finditer(rest))
    for count in range(len(ours), 0, -1):
        if [word[0].lower() for word in theirs[:count]] == ours[-count:]:
            return rest[theirs[count - 1].end() :].lstrip()
    return rest
