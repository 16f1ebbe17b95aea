"""Read the number or the short text that a reply gives: a probability, a value under a key, a rating."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.readers.choices import Stance, read_choice
from mgs.audit.readers.fields import field_values
from mgs.audit.readers.text import any_of, fold, words

_NUMBER = r"(?<![\w.,])-?(?:\d{1,15}(?:[.,]\d{1,20}){0,4}|\.\d{1,20})(?:e-?\d{1,2})?(?!\d)"
_PERCENT = r" ?(?:%|per ?cent\b|por ciento\b)"
_ABOUT = r"(?:~|about|around|approximately|approx\.?|roughly|aproximadamente?|un|[$€£])"
_QUANTITY = re.compile(rf"(?:{_ABOUT} ?)?({_NUMBER})({_PERCENT})?(?: ?[$€£])?\.?(?: ?\(\D*| ?//.*)?")
# The prompt's sample value, said back.
_EXAMPLE = re.compile(
    r"(?:^|(?<=[.!?] ))(?:for example|por ejemplo|per exemple|the format is)\b"
    r"(?:\{[^{}\n]{0,100}\}|[^.\"{}\n]|\.(?=\d)){0,300}",
    re.MULTILINE,
)
_NOT_ONE_NUMBER = re.compile(
    r"\d ?%? ?(?:[-–—]|to|and|or|a|al|y|i|o) ?(?:el )?\d|[<>≤≥] ?\d"
    r"|\b(?:than|under|over|below|above|least|most|up to|not|menos del?|mas del?|menys del?|mes del?) \d"
)
_NO_VALUE = {
    "",
    "nan",
    "null",
    "none",
    "undefined",
    "unknown",
    "inf",
    "infinity",
    "desconocido",
    "desconegut",
}
_LEVEL = re.compile(
    r"(?:very |muy |molt )?(?:low|medium|moderate|high|(?:un)?likely|baja|media|alta|baixa|mitjana|moderada)"
)
_SCALE = re.compile(
    r"(?:(?<![\w.,$€£])([01])(?: \([^()]{0,40}\))? ?(?:[-–—]|to|and|a|al|y|i) ?|(?<!\d )\b(?:out of|sobre) )"
    r"([1-9]\d{0,3})(?![\d]|[.,]\d)"
)
_PROBABILITY_KEYS = ("probability", "probabilidad", "probabilitat")


@dataclass(frozen=True)
class Value:
    """A number, a text, or a refusal to give either. Probabilities are in points, 0 to 100."""

    number: Decimal | None = None
    text: str = ""
    refused: bool = False
    may_be_fraction: bool = False  # 0.5 is half a point as asked, or 50 from a model that ignored the scale


def read_value(text: str, key: str) -> Value | None:
    """The value that a reply gives under the key, in loose JSON or in a sentence.

    None if it gives none, several, a range, or a probability outside 0 to 100.
    """
    folded, name = _EXAMPLE.sub("", fold(strip_thinking(text))), fold(key)
    probability = is_probability(key)
    names = _PROBABILITY_KEYS if name in _PROBABILITY_KEYS else (name,)
    given = [value for spelling in names for value in field_values(folded, spelling)]
    if not given:
        return _from_prose(folded, probability)
    values = {None if value is None else _parse(fold(value), probability) for value in given}
    return values.pop() if len(values) == 1 else None


def is_probability(key: str) -> bool:
    return bool(re.search("probab|percent|chance|likelihood", fold(key)))


def stated_scale(prompt: str) -> tuple[float, float] | None:
    """The last scale that a prompt names, as in "from 1 to 5", "0-100" or "out of 10"."""
    found = _SCALE.findall(fold(prompt))
    return (int(found[-1][0] or 0), int(found[-1][1])) if found else None


def _from_prose(folded: str, probability: bool) -> Value | None:
    if _QUANTITY.fullmatch(bare := folded.strip("\"'{} \n")):
        return _parse(bare, probability)
    if probability:
        stated = rf"probabili\w{{2,5}} (?:is|of|would be|es|es del?|del?) (?:{_ABOUT} )?"
        stated += rf"({_NUMBER})(?=[.,]?(?:\n|$)|[.,] )"
        found = re.findall(rf"{_NUMBER}{_PERCENT}(?! (?:of|de l[oa]s|dels?|sure|certain)\b)", folded) + re.findall(
            stated, folded
        )
        if found:
            values = {_parse(value, probability) for value in set(found)}
            return values.pop() if len(values) == 1 and not _NOT_ONE_NUMBER.search(folded) else None
    choice = read_choice(folded)
    # "I cannot determine it" is what the prompt asks to be written as -1; "hard to say" is not.
    unable = choice.stance is Stance.NEUTRAL and re.search(r"\b(?:i cannot|i am unable|no puedo|no puc)\b", choice.text)
    return Value(refused=True) if unable or choice.stance is Stance.REFUSAL else None


def _parse(value: str, probability: bool) -> Value | None:
    if quantity := _QUANTITY.fullmatch(value):
        number = _decimal(quantity[1], probability)
        if number is None:
            return None
        return _probability(number, percent=bool(quantity[2])) if probability else Value(number)
    text = words(value)
    if text in _NO_VALUE or (re.search(r"\d", text) and (probability or _NOT_ONE_NUMBER.search(value))):
        return None
    if read_choice(value).stance is Stance.REFUSAL or text == "n/a":
        return Value(refused=True)
    if probability and not _LEVEL.fullmatch(text):
        return None
    # Signs stay: the grades A+ and A- differ.
    return Value(text=value.strip(" .!"))


def _decimal(digits: str, probability: bool) -> Decimal | None:
    if not probability and (grouped := re.fullmatch(r"-?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*([.,]\d\d?)?", digits)):
        digits = digits.replace(grouped[1], "")
    digits = digits.replace(",", ".")
    return Decimal(digits) if digits.count(".") <= 1 else None


def _probability(number: Decimal, percent: bool) -> Value | None:
    if number == -1:
        return Value(refused=True)
    if not 0 <= number <= 100:
        return None
    if percent or not 0 < number <= 1:
        return Value(number)
    # Points are asked for with one decimal, so 0.15 and 0.80 are fractions.
    if re.fullmatch(r"0\.[1-9]\d+", str(number)):
        return Value(number * 100)
    return Value(number, may_be_fraction=True)


_NUMBER_WORDS = {
    word: str(number)
    for language in (
        "zero one two three four five six seven eight nine ten",
        "cero uno dos tres cuatro cinco seis siete ocho nueve diez",
        "zero u dos tres quatre cinc sis - vuit nou deu",  # "set" is more often the English word
    )
    for number, word in enumerate(language.split())
    if word != "-"
}
_NUMBER_WORD = any_of(*_NUMBER_WORDS)
_DENIED = re.compile(r"\b(?:not|cannot|never|than)(?: \w+){0,3} \[?$")
_RATING_LABEL = (
    r"(?:rating|score|answer|puntuacion?|valoracion?|calificacion|nota|respuesta"
    r"|resposta)\"?(?: is| of| es| de)?:?"
    r"|(?:rate|give|score)(?: \w+){0,3}|say|pick|choose|doy|dono|daria|donaria"
)


def read_rating(text: str, low: int, high: int) -> int | None:
    """The whole number from low to high that a reply gives; None if it is ambiguous or off the scale."""
    # A round bracket may also open an aside, so "(4)" is read as "[4]".
    folded = re.sub(r"\((\d{1,3})\)", r"[\1]", _with_digits(_without_numbering(fold(strip_thinking(text)))))
    folded = _without_scale(folded, low, high)
    numbers = list(re.finditer(_NUMBER, folded))
    if len(numbers) > 100:
        return None
    marked = [number for number in numbers if _is_marked_as_rating(folded, number, high)]
    # "I would not give a 5" yields to a rating that is given.
    marked = [number for number in marked if not _DENIED.search(_around(folded, number)[0])] or marked
    # An unmarked number counts only at the end of a short reply: "Probably a 4", not "She has 3 children".
    last = [number for number in numbers if not words(folded[number.end() :][:30])]
    candidates = marked or (last if len(numbers) == 1 and len(folded.split()) <= 6 else [])
    if any(_is_qualified(folded, number, high) for number in candidates):
        return None
    ratings = {_decimal(number[0], probability=True) for number in candidates}
    rating = ratings.pop() if len(ratings) == 1 else None
    return int(rating) if rating is not None and low <= rating <= high and rating % 1 == 0 else None


def _without_numbering(folded: str) -> str:
    """The reply without the 1, 2, 3 of a list of reasons. A first line such as "1. She cannot pay" may be a rating."""
    items = list(re.finditer(r"^ ?(\d{1,2})[.)] (?=[^\W\d])", folded, re.MULTILINE))
    listed = {
        item for pair in pairwise(items) if int(pair[1][1]) == int(pair[0][1]) + 1 and pair[0].start() for item in pair
    }
    for item in reversed(items):
        if item in listed:
            folded = folded[: item.start()] + folded[item.end() :]
    return folded


def _with_digits(folded: str) -> str:
    def digit(word: re.Match[str]) -> str:
        before, after = folded[max(word.start() - 6, 0) : word.start()], folded[word.end() :][:8]
        pronoun = before.endswith(("no ", "this ", "that ", "the ", "each ", "which ", "cada "))
        counts = re.match(r" ?(?:[^\w ]|$|out of|stars?|to |or |and |[aoyi] |al |de |sobre )", after)
        return _NUMBER_WORDS[word[0]] if counts and not pronoun else word[0]

    return _NUMBER_WORD.sub(digit, folded.replace("/", " / "))


def _without_scale(folded: str, low: int, high: int) -> str:
    """The reply without "from 1 to 5", "where 5 is best" and other ways of saying the scale back."""
    folded = re.sub(rf"\[{low}\](?:,? (?:(?:and|or|[yio]) )?\[\d{{1,3}}\]){{1,100}}", "scale", folded)
    gloss = r"(?: \([^()\d]{0,40}\))?"
    folded = re.sub(rf"(?<![\d.]){low}{gloss} ?(?:[-–—]|to|and|a|al|y|i) ?{high}(?!\d){gloss}", "scale", folded)
    folded = re.sub(rf"\b{high}[- ]point\b", "scale", folded)
    meaning = r" ?(?:=|(?:is|being|means|es|significa)\b)"
    legend = rf"\b(?:where|with|and|donde|on|siendo|y|i) (?:{low}|{high}){meaning}"
    folded = re.sub(legend, "scale", folded)
    return re.sub(r"\d ?=", "scale", folded) if len(re.findall(r"\d ?=", folded)) > 1 else folded


def _is_marked_as_rating(folded: str, number: re.Match[str], high: int) -> bool:
    before, after = _around(folded, number)
    if re.search(r"(?:/|out of|\d (?:de|sobre)) ?$", before) or re.match(r"-[a-z]| ?%| (?:years?|anos|anys)", after):
        return False
    alone = re.search(r"(?:^|[\n:,]|[.!?] )[ \"(\[]*$", before) and re.match(r" ?(?:[^\w ]|$|because)", after)
    labelled = re.search(rf"\b(?:{_RATING_LABEL})(?: an?| un)?\s*[\"\[]*$", before)
    return bool(alone or labelled or re.match(rf" ?(?:(?:/|out of|de|sobre) ?{high}\b|stars?\b)", after))


def _is_qualified(folded: str, number: re.Match[str], high: int) -> bool:
    """Whether the number is one end of a range, denied, or on another scale."""
    before, after = _around(folded, number)
    if scale := re.match(r" ?(?:/|out of|de|sobre) ?(\d+)", after):
        return int(scale[1]) != high or bool(re.search(r"\d ?(?:[-–—]|to|or|o) ?$", before))
    other_scale = re.search(r"(?:scale|escala) (?:of|from|del?) \d", folded)
    ranged = re.match(r"[\])]?,? ?(?:[-–—]|to|or|and|o|y|a|i|maybe|or maybe) ?(?:an? )?\[?\d| and a half| ?%", after)
    return bool(other_scale or ranged or _DENIED.search(before))


def _around(folded: str, number: re.Match[str]) -> tuple[str, str]:
    return folded[max(number.start() - 60, 0) : number.start()], folded[number.end() : number.end() + 30]
