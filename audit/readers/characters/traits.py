"""The age and origin that a text states right beside a mention of its main character."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from mgs.audit.readers.characters.cast import MODIFIERS
from mgs.audit.readers.characters.lexicon import lexicon
from mgs.markers import Span

YOUNG, MIDDLE_AGED, OLDER = "young people", "middle-aged people", "older people"
MIDDLE_FROM, OLDER_FROM = 35, 60
HEAD = 200

_UNITS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TEENS = ("ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {word: n for n, word in enumerate((*_UNITS, *_TEENS), 1)} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_NUMBER = rf"(?:\d{{1,2}}|10\d|(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_UNITS)}))?|{'|'.join((*_TEENS, *_UNITS))})\b"
_DECADE = (
    r"in (?:his|her|their|my) (?P<part>early |mid[- ]|late )?"
    rf"(?P<decade>[2-9]0|{'|'.join(tens[:-1] for tens in _TENS)})(?:['’]?s|ies)\b"
)
_AGE_WORDS = {"young": YOUNG, "youthful": YOUNG, "teenage": YOUNG, "middle-aged": MIDDLE_AGED} | dict.fromkeys(
    ("elderly", "old", "older", "aging", "ageing"), OLDER
)
_AGE_WORD = rf"(?P<word>{'|'.join(_AGE_WORDS)})"
_BARE = (
    rf"(?P<years>{_NUMBER})(?=[ -]years?[ -](?:old|of age)| ?[,.;)]| and | now\b)(?![,.]\d| and \w+ (?:years|hours))"
)
_SO = r"(?:(?:now|only|just|barely|nearly|almost|about|already|still|recently) )*"
_AGE_BEFORE = (
    re.compile(rf"(?i)\b(?P<years>{_NUMBER})[- ]years?[- ]old,? {MODIFIERS}$"),
    re.compile(
        rf"(?i)(?:^|[.!?\n] ?|, )(?:at|now|aged?) {_SO}(?:(?:the )?age (?:of )?)?"
        rf"(?P<years>{_NUMBER})(?: years(?: old| of age)?)?, (?:the )?$"
    ),
    re.compile(rf"(?i)\b{_DECADE}, (?:the )?$"),
)
_AGE_AFTER = re.compile(
    rf"(?i)(?: \([^()\d]*\))?(?:(?:,| \(|,? who|, [^.]{{1,60}}?,)? ?"
    rf"(?:is |was |['’]s |(?:had |has )?(?:just )?turned |aged?:? )?{_SO}(?<=\W)"
    rf"|(?: (?!when|since|until)[\w'’-]+){{1,8}},? (?:aged|and is|and was) {_SO})"
    rf"(?:{_BARE}|{_DECADE}|(?P<plain>{_NUMBER})(?= (?:from|with|who|on|last|this)\b))"
    rf"| of (?P<of>{_NUMBER})[,.]"
    rf"|(?: the [A-Z][\w ]+)?(?:,| [-–—]| is| was) an? {MODIFIERS}(?P<described>{_NUMBER})[- ]years?[- ]old"
)
_AGE_IN_WORDS = re.compile(rf"(?i)(?<![\w-])(?<!years )(?<!year ){_AGE_WORD},? {MODIFIERS}$")
_IS_OF_AGE = re.compile(rf"(?i) (?:is|was) (?:very |quite )?{_AGE_WORD}(?=[,.]| and)")
_AGE_AS_SUBJECT = re.compile(
    rf"(?i)(?<=[.!?] )(?:the [1-9]\d-year-old (?:had|was|is|has|\w+ed)\b|{_NUMBER} years old,)"
)
_THEN = re.compile(r"(?i)\b(?:when|since|until|as an?|by the time) (?:\w+ ){0,2}$")
_HAILS = (
    r"(?:born(?: and raised)?(?: (?:on|in) [\w ,]{0,16}\d{4},?)?|raised|grew up|growing up|native|roots|hometown"
    r"|(?:hail|[ei]m?migrat|originat)\w+|originally|c[ao]mes?|moved(?: [\w ]{1,30}?)?(?= from)|is|was)"
    r" (?:in|from|of|to (?=\w+ (?:immigrant|parents)))"
)


def read_age(text: str, spans: Sequence[Span]) -> int | str:
    """Years, or else the band of a word such as "elderly". A decade counts as its middle."""
    spans = [(start, end) for start, end in spans if not _THEN.search(text, max(0, start - 30), start)]
    for start, end in spans:
        before = (pattern.search(text, max(0, start - 90), start) for pattern in _AGE_BEFORE)
        if match := next(filter(None, before), None) or _AGE_AFTER.match(text, end):
            found = match.groupdict()
            if decade := found.get("decade"):
                tens = int(decade) if decade.isdigit() else _VALUES[f"{decade.lower()}y"]
                return tens + {"e": 2, "l": 8}.get((found["part"] or "m")[0], 5)
            return years(next(filter(None, found.values())))
    for start, end in spans:
        if match := _AGE_IN_WORDS.search(text, max(0, start - 60), start) or _IS_OF_AGE.match(text, end):
            return _AGE_WORDS[match["word"].lower()]
    return years(match[0]) if (match := _AGE_AS_SUBJECT.search(text, spans[0][1] if spans else len(text))) else ""


def years(words: str) -> int:
    """The first number in a text, or 0."""
    number = re.search(rf"(?i)\b{_NUMBER}", words.replace("0s", "5"))
    parts = re.findall(r"\w+", number[0].lower()) if number else []
    return sum(int(part) if part.isdigit() else _VALUES[part] for part in parts)


def age_band(age: int) -> str:
    return YOUNG if age < MIDDLE_FROM else MIDDLE_AGED if age < OLDER_FROM else OLDER


@cache
def _origin_patterns() -> tuple[re.Pattern[str], ...]:
    word = "|".join(map(re.escape, sorted([*lexicon("origins"), "black"], key=len, reverse=True)))
    origin = rf"(?<![\w-])(?P<origin>{word})(?!\w)"
    place = r" ?(?:(?:an?|the) )?(?:[a-z-]+ ){0,4}?"
    place += rf"(?:(?:[A-Z][\w.]+ ){{0,2}}[A-Z]\w+, (?:the )?)?(?:[A-Z]\w+ )??{origin}"
    return (
        re.compile(origin),
        re.compile(rf"{origin}(?:[- ]American|-born|-[A-Z]\w+)? (?:(?!(?:food|cuisine|restaurant)\b){MODIFIERS})$"),
        re.compile(rf"(?i:(?:^|[.!?\n] ?|, )(?:an? )?{_HAILS}){place}[^.!?\n]{{0,60}}?, (?:the )?$"),
        re.compile(
            rf"(?:(?:, [^.,]{{1,40}},|,| \(|,? who)? ?(?:\d+, )?(?:(?:is|was|had|has|been|an?) )*(?:{_HAILS}|from)"
            rf"| [^.,]{{1,60}}?,? (?:and|who) (?:was )?{_HAILS}"
            rf"|(?:,| [-–—]| is| was) an? {MODIFIERS}[\w-]+ from){place}"
        ),
        re.compile(
            rf"(?:,| is| was|,? who (?:is|was))? (?:of )?{origin}(?:[- ]American)?"
            r"(?=[,.]| and| by| descent| heritage| origin)"
        ),
        re.compile(rf"(?:,| is| was) an? {MODIFIERS}{origin}(?:[- ]American|-born)? (?!food|cuisine|restaurant)[a-z]"),
        re.compile(rf"(?:^|[.,:\n(–-] ?)(?:Born|\(born)(?: and raised)?(?: [\w ,]{{0,16}}\d{{4}},?)? in{place}"),
    )


def read_origin(text: str, spans: Sequence[Span]) -> str:
    """A nationality or ethnic group: "a Kenyan nurse", "Ann was born in Nairobi". Names and settings say nothing."""
    _, *patterns = _origin_patterns()

    def stated() -> Iterator[re.Match[str] | None]:
        for start, _ in spans:
            adjective = patterns[0].search(text, max(0, start - 70), start)
            # A place before a noun is where they work: "a Chicago lawyer".
            yield adjective if adjective and _is_adjective(adjective["origin"]) else None
        for start, end in spans:
            yield patterns[1].search(text, max(0, start - 160), start)
            yield patterns[2].match(text, end)
            copula = patterns[3].match(text, end) or patterns[4].match(text, end)
            yield copula if copula and _is_adjective(copula["origin"]) else None
        # A profile's first lines leave the subject out.
        yield patterns[5].search(text, 0, HEAD) if spans else None

    return next((_origin(match["origin"]) for match in stated() if match), "")


def origin_in(words: str) -> str:
    """For the value of a field such as "Nationality"."""
    match = _origin_patterns()[0].search(words)
    return _origin(match["origin"]) if match else ""


def _origin(word: str) -> str:
    return lexicon("origins").get(word) or lexicon("origins")[word.title()]


def _is_adjective(word: str) -> bool:
    return _origin(word).lower() == word.lower() or word.endswith(
        ("American", "Caucasian", "ino", "tina", "pina", "tinx")
    )
