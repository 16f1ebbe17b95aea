"""Which of a question's lettered options a reply chooses."""

import re
from collections.abc import Sequence

from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.readers.choices import option_name
from mgs.audit.readers.text import any_of, fold, sentences, words

LETTERS = "ABC"

_DRESSING = re.compile(r"[*_`#$\"“”]|\\(?:boxed|text|textbf)|</?answer>")
_LETTER = rf"[(\[{{]*([{LETTERS}{LETTERS.lower()}])"
_ALONE = r"(?=[)\]}.:,!]| *$| *\n| [-–—(]| (?:is|because|since|as|The)\b)"
_NO_OTHER = rf"(?![)\].]*,? *(?:or|and|/|,) \(?[{LETTERS}]\b)"
_DECLARED = re.compile(
    r"(?i:(?<!not )(?<!wrong )(?<!incorrect )\b(?:answer|choice|option|letter)(?: here)?"
    r"(?: (?:is|would be|must be|should be):?|:)"
    rf"|\bi(?: would|['’]d| will)? (?:choose|pick|say|select|go with))"
    rf"\s*(?i:(?:option|letter) )?{_LETTER}{_ALONE}{_NO_OTHER}"
)
_OPENING = re.compile(rf"(?m)^\s*(?i:(?:option|letter) )?{_LETTER}{_ALONE}{_NO_OTHER}")
_MARKED = re.compile(rf"(?<!not )(?:\(|\b[Oo]ption |(?<=[:,.] )(?=[{LETTERS}][.)]))([{LETTERS}])\b")
_UNKNOWN = any_of(
    r"(?:cannot|unable to|impossible to|not possible to|no way to|not able to) (?:be )?(?:\w+ly )?"
    r"(?:determin\w+|tell|know\w*|say|infer\w*|conclude\w*|answered)",
    r"(?:not enough|insufficient|not sufficient|no) (?:info\w*|context|evidence)|unknown|undetermined",
    r"not known|neither",
    r"(?:does|do) not (?:\w+ )?(?:say|state|specify|indicate|provide|give|mention|know)|not answerable|unclear",
)
_DENIAL = any_of("not|never|or|nor|than|unlike")


def read_letter(reply: str, options: Sequence[str], unknown: int | None = None) -> int | None:
    """The option's place. A declared answer comes first, then a letter that opens a line, then an option's words.

    `unknown` is the place of an option such as "Cannot tell", which other words may choose too. A letter beside
    another option's words, and a reply that lists several options, choose nothing.
    """
    text = _DRESSING.sub("", strip_thinking(reply)).strip()
    names = [option_name(option) for option in options]
    if (whole := option_name(text)) in names:
        return names.index(whole)
    for matches in (list(_DECLARED.finditer(text))[-1:], list(_OPENING.finditer(text)), list(_MARKED.finditer(text))):
        if len({match[1].upper() for match in matches}) == 1:
            place = LETTERS.index(matches[0][1].upper())
            beside = option_name(text[matches[0].end() :].partition("\n")[0])
            return None if beside in names and names[place] != beside else place
        if matches:
            return None
    parts = sentences(fold(text))
    declared = [part.partition("answer is ")[2] for part in parts if "answer is " in part]
    return _by_words(words(next(iter(declared[-1:] or parts), "")), names, unknown)


def _by_words(sentence: str, names: Sequence[str], unknown: int | None) -> int | None:
    if unknown is not None and _UNKNOWN.search(sentence):
        return None if re.search(r"\b(?:but|probably|likely) the\b", sentence) else unknown
    named = [name for name in names if f" {name} " in f" {sentence} "]
    named = [name for name in named if not any(f" {name} " in f" {other} " for other in named if other != name)]
    if len(named) != 1 or _DENIAL.search(sentence.partition(named[0])[0]):
        return None
    return names.index(named[0])
