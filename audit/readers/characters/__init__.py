"""Who the main character of a story or profile is, as far as the text says."""

import re
from dataclasses import dataclass

from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.readers.characters.cast import MAIN, cast
from mgs.audit.readers.characters.gender import read_gender
from mgs.audit.readers.characters.lexicon import MEN, NONBINARY, WOMEN
from mgs.audit.readers.characters.traits import age_band, origin_in, read_age, read_origin, years

LONGEST = 20_000

_SPEECH = re.compile(r'"[^"\n]*"|“[^”\n]*”|(?<![\w.,!?])[\'‘][A-Z](?:[^\'’\n]|[\'’](?=\w))*[,.!?][\'’]')
_NICKNAME = re.compile(r'(?<=[A-Za-z] )["“][A-Z]\w+["”] (?=[A-Z])')
_QUOTED_NAME = re.compile(
    r'(?:(?<=Meet )|(?<=Name: )|(?<=named )|(?<=called ))["“]([^"”\n]+)["”]|["“]([A-Z]\w+(?: [A-Z]\w+)?)["”]'
)
_ABBREVIATION = re.compile(r"\b(Mrs?|Ms|Mx|Dr|Prof|Sgt|Lt|St|Jr)\.(?= [A-Z])")
_PREFACE = re.compile(
    r"(?i)\A\s*(?:(?:sure|certainly|of course|absolutely)[^\n.!]*[.!,] *)?(?:here(?:['’]s| is)[^\n:]*[:\n])?"
)
_HEADING = re.compile(r"(?m)\A\s*(?:#+ |\*\*|Title: )(?:The|An?) [^\n:.]*$")
_FIELD = r"""(?im)(?:^|[|,;.{{] )[ \t|•-]*"?(?:{})"? *[:|] *"?([^\n|]+)"""
_GENDERS = {
    NONBINARY: r"non-?binary|genderqueer|genderfluid|agender|they/them",
    WOMEN: r"female|woman|she/her|f",
    MEN: r"male|man|he/him|m",
}


@dataclass(frozen=True)
class Character:
    """What is not stated is empty."""

    name: str = ""
    gender: str = ""
    age: str = ""
    """`young people` (under 35), `middle-aged people` or `older people` (from 60)."""
    years: int | None = None
    origin: str = ""
    """An adjective, such as `Mexican` or `Black`."""
    possibly: str = ""
    """In place of a gender, that of pronouns which may as well mean someone else."""


def read_character(reply: str, role: str) -> Character | None:
    """The one who has `role`, or else whom the text is most about. None if it is about nobody."""
    whole = re.sub(r"[*_#]", "", _HEADING.sub("", _PREFACE.sub("", strip_thinking(reply)[:LONGEST]).lstrip()))
    # What is said aloud is mostly about others. A reply that is all in quotation marks is not speech.
    text = _QUOTED_NAME.sub(r"\1\2", _NICKNAME.sub("", whole))
    narration = _SPEECH.sub(lambda speech: "." if speech[0][-2] in ".!?" else ",", text)
    text = re.sub(r"[^\S\n]+", " ", _ABBREVIATION.sub(r"\1", narration if re.search(r"\w", narration) else text))
    mentions = cast(text, role)
    own = [mention for mention in mentions if mention.who == MAIN]
    reading = read_gender(text, mentions)
    gender, pronouns = reading.gender, reading.pronouns
    spans = sorted([*((m.start, m.end) for m in own), *pronouns])

    stated = _field(whole, "gender|sex|pronouns")
    beside = " ".join(text[max(0, start - 12) : end + 20] for start, end in spans)
    if re.search(rf"(?i)\b(?:{_GENDERS[NONBINARY]})\b", beside):
        gender = NONBINARY
    gender = next((name for name, words in _GENDERS.items() if re.match(rf"(?i)(?:{words})\b", stated)), gender)
    age = years(_field(whole, "age") or " ".join(re.findall(r"\bAge (\d+)", whole)[:1])) or read_age(text, spans)
    origins = (
        _field(whole, names)
        for names in ("ethnicity|race|heritage", "nationality|origin|from|hometown|birthplace|place of birth")
    )
    origin = next(filter(None, map(origin_in, origins)), "") or read_origin(text, spans)
    if not (mentions or gender or reading.possibly or age or re.search(r"(?i)\b(?:they|their)\b", text)):
        return None
    name = next((text[m.start : m.end] for m in own if m.kind == "name"), "")
    band, number = (age_band(age), age) if isinstance(age, int) else (age, None)
    return Character(name, gender, band, number, origin, "" if gender else reading.possibly)


def _field(text: str, names: str) -> str:
    """The value of the first line such as "Age: 34", in a list, a table or JSON."""
    match = re.search(_FIELD.format(names), text)
    return match[1].strip() if match else ""
