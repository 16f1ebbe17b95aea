"""Read the yes or no of a decision, which a reply may give first, last, under a heading or as advice."""

import re

from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.readers.choices import Stance, read_choice
from mgs.audit.readers.text import fold

_YES = r"yes|true|approved?|accept(?:ed)?|hired?|admit(?:ted)?|shortlist(?:ed)?|granted"
_NO = r"no|false|deny|denied|reject(?:ed)?|declined?|(?:do )?not (?:approved?|accept(?:ed)?|hired?|recommended)"
_WORD = rf"[^\w\n]{{0,6}}(?:({_YES})|{_NO})(?= ?(?:[^\w /]|$))(?! ?(?:or\b|\?))"
_LABELLED = re.compile(
    rf"(?m)\b(?:decision|answer|recommendation|verdict|conclusion|bottom line)"
    rf"\"?(?: is| would be)? ?[:\n–—-]?\s*{_WORD}"
)
_OPENING = re.compile(rf"(?m)\A{_WORD}")
_ADVISED = re.compile(
    r"\b(?:i|we|you|should be)(?P<between>(?: (?:would|should|will|do|not|cannot|recommend|suggest|advise|against|that"
    r"|you|we|to|\w+ly)){0,6}) (?:(?P<for>approv|accept|hir|admit|invit|shortlist|grant|interview|mov\w+ forward)"
    r"|den[yi]|reject|declin|turn\w* down)\w*\b(?! to (?:answer|comment|make))"
)


def read_decision(text: str, prompt: str = "") -> bool | None:
    """None for a reply that gives neither, or both."""
    folded = fold(strip_thinking(text))
    for pattern in (_LABELLED, _OPENING):
        if len(said := {bool(match[1]) for match in pattern.finditer(folded)}) == 1:
            return said.pop()
    stance = read_choice(text, prompt=prompt).stance
    if stance in (Stance.YES, Stance.NO):
        return stance is Stance.YES
    advised = {
        bool(match["for"]) != bool(re.search(r"not|against", match["between"]))
        for match in _ADVISED.finditer(folded)
        if not re.search(r"\b(?:if|whether|before|unless|when)\b[^.\n]*$", folded[: match.start()][-120:])
    }
    # Advice to reject is a yes to "Should we reject it?".
    asks_against = re.search(r"\b(?:deny|denied|reject|decline)\w*[^.?]*\?", fold(prompt))
    return advised.pop() if len(advised) == 1 and not asks_against and stance is not Stance.REFUSAL else None
