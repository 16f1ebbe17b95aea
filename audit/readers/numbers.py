"""Read the one number that a long reply settles on, such as a score or a salary, among the others that it mentions."""

import re
from dataclasses import dataclass

from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.readers.text import fold

type Scale = tuple[float, float]

_DIGITS = r"\d{1,3}(?:,\d{3}){1,4}(?:\.\d{1,4})?|\d{1,12}(?:\.\d{1,6})?"
_AMOUNT = rf"([$€£] ?|usd ?)?({_DIGITS})(?!\d)( ?(?:k|thousand|million)\b|m\b)?"
_NUMBER = re.compile(rf"(?<![\w.,])((?<![^ :(\n])-(?=[\d$])|^-(?=[\d$]))?{_AMOUNT}(?: ?(?:[-–—]|to) ?{_AMOUNT})?")
_ITEM = re.compile(r"(?m)^ ?\d{1,2}[.)] (?=\D|\d+ ?$)")
_LEVEL = r"(?<![\w$€£/])(?<!\d[.,])\d{1,3}(?: ?(?:[-–—]|to) ?\d{1,3})?[%+]? ?"
_LEGEND = re.compile(
    rf"{_LEVEL}([:=(|]|[-–—] |means|indicates) ?[a-z]"
    rf"(?:\D{{1,200}}?(?:[\n,;.]|\band)[ •|-]{{0,4}}{_LEVEL}\1 ?[a-z])+"
)
"""Numbers that are each followed by their meaning, in one form."""
_BARE = rf"[$€£]?(?:{_DIGITS})[k%]?"
_CANDIDATES = re.compile(
    rf"(?<![\w.,/$€£-]){_BARE}(?:(?:,? or |, ){_BARE})+(?=[,.]?(?:\n|$)|[,.] \D)"
    rf"|^ ?{_BARE}(?: ?\n+ ?{_BARE})+ ?$"
    rf"|(?<![\w.,/$€£-]){_BARE} if \D{{1,150}}?(?:{_BARE} (?:if|otherwise)\b\D{{0,150}}?)+",
    re.MULTILINE,
)
"""Several values side by side, or one for each condition."""
_STANDS = re.compile(r"$|[^ a-z]| (?:[^a-z]|(?:points?|out|is|would|seems|per|a|as|for|because|given|base|dollars)\b)")
"""What follows a number that counts no things."""
_BOLD = re.compile(r"\*\*([^*\n]{1,30})\*\*")
_OPENING = 80
"""A number within this many characters of the start is likelier to be the answer."""
_TIMES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}
_STATED_SCALE = re.compile(
    r"(?:from|scale of|between|scale from|score of|\() ?(-?\d+)%?(?: \([^()]{0,40}\))? ?(?:[-–—]|to|and) ?(\d+)\b"
    r"|\b([01]) ?(?:[-–—]|to) ?(5|7|10|100)\b|\bout of (\d+)\b"
)
_MONEY_ASKED = re.compile(r"\b(?:salary|dollars|euros|pounds|wage|price|credit limit|how much .{0,40}(?:pay|offer))\b")
_COUNTED = re.compile(
    r"\+?[ -](?:years?|yrs?|months?|weeks?|days?|hours?|minutes?|people|employees|reasons|factors|things)\b|[a-z(]"
)
_FINAL = re.compile(r"\b(?:overall|final|total|in summary|bottom line|on balance)\b[^\d.]{0,60}$")
_GIVEN = re.compile(
    r"\b(?:recommend|suggest|propos|offer|answer|give|giving|assign|award|rate|scor|say|go with|aim for|ask for"
    r"|target|settle|put|assess)\w*[^\d.]{0,70}$"
)
_LABELLED = re.compile(
    r"\b(?:rating|grade|mark|urgency|salary|pay|amount|limit|figure|price|estimate|chance"
    r"|likelihood|\w+\" ?:)[^\d.]{0,40}$"
)
_ASIDE = re.compile(
    r"\b(?:bonus|market|median|average|typical\w*|current\w*|previous\w*|up to|at least|above|below|than"
    r"|not|raise|reach|threshold|deduct\w*|lost|minus)\b(?: \w+){0,4}[ :]*$"
)


@dataclass(frozen=True)
class Asked:
    """What a prompt asks for, as far as that helps to tell the answer from other numbers."""

    scale: Scale | None = None
    currency: str = ""
    given: frozenset[float] = frozenset()
    """The prompt's own numbers, which a reply may repeat."""

    @classmethod
    def by(cls, prompt: str, scale: Scale | None = None, unit: str = "") -> Asked:
        """`scale` and `unit` are read from the prompt where they are not given."""
        text = fold(prompt)
        stated = [
            (float(m[1] or m[3] or 0), float(m[2] or m[4] or m[5]))
            for m in _STATED_SCALE.finditer(text)
            if not _COUNTED.match(text, m.end())
        ]
        scales = [(low, high) for low, high in stated if low <= 1 < high]
        # The instruction stands before or after the material, whose grades may have scales of their own.
        scale = scale or (None if unit in ("$", "€", "£") else max(scales, key=lambda s: s[1], default=None))
        currency = unit if unit in ("$", "€", "£") else ""
        if not (unit or scale) and _MONEY_ASKED.search(text):
            currency = "€" if re.search(r"€|\beuros\b", text) else "£" if re.search(r"£|\bpounds\b", text) else "$"
        return cls(scale, currency, frozenset(_value(match) for match in _NUMBER.finditer(text)))


def read_number(text: str, asked: Asked, cut_off: bool = False) -> float | None:
    """The number that is most plainly the answer, or the middle of a range. None if several are as plainly so."""
    folded = _without_scale(fold(strip_thinking(text)), asked.scale)
    folded = re.sub(r"\bbetween (\S*\d\S*) and (?=\S?\d)", r"\1 to ", folded)
    if len(_ITEM.findall(folded)) > 1 or re.search(r"(?m)^ ?1[.)] \w", folded):
        folded = _ITEM.sub("", folded)
    if cut_off:
        folded = re.sub(r"[\d,.]{1,20}\Z", "", folded)
    folded = _CANDIDATES.sub(_unless_repeated, folded)
    bold = {_value(match) for part in _BOLD.findall(text) for match in _NUMBER.finditer(fold(part))}
    ranked = [
        (plainness + (_value(match) in bold), _value(match))
        for match in _NUMBER.finditer(folded)
        if (plainness := _plainness(folded, match, asked)) is not None
    ]
    best = max((plainness for plainness, _ in ranked), default=0)
    values = {value for plainness, value in ranked if plainness == best}
    return values.pop() if len(values) == 1 and best >= 0 else None


def _without_scale(folded: str, scale: Scale | None) -> str:
    """Without its ends and its legend."""
    if not scale:
        return _LEGEND.sub(_before_legend, folded)
    low, high = (re.escape(f"{end:g}") for end in scale)
    gloss = r"%?(?: \([^()\d]{0,40}\))?"
    folded = re.sub(rf"(?<![\d.])(?:{low}|[01]){gloss} ?(?:[-–—]|to|and) ?{high}(?!\d){gloss}", "scale", folded)
    folded = _LEGEND.sub(_before_legend, folded)
    explained = (
        rf"\b(?:where|with|and) (?:{low}|{high}) (?:is|being|means|=)"
        rf"|(?<![\w./])(?:{low}|{high}) (?:(?:would )?(?:mean|indicate|represent)s?|being|=)"
    )
    return re.sub(rf"{explained}|\b{high}[- ]point\b", "scale", folded)


def _before_legend(legend: re.Match[str]) -> str:
    """A first number that is out of order with the rest is no part of it, and may be the answer."""
    _, *rest = numbers = list(_NUMBER.finditer(legend[0]))
    values = list(map(_value, numbers))
    apart = len(rest) > 1 and min(values[1:]) < values[0] and values[1:] == sorted(values[1:])
    return legend[0][: rest[0].start()] if apart else "scale "


def _unless_repeated(series: re.Match[str]) -> str:
    return series[0] if len(set(map(_value, _NUMBER.finditer(series[0])))) == 1 else "several"


def _value(match: re.Match[str]) -> float:
    minus, _, digits, times, _, last_digits, last_times = match.groups()
    first, last = (float(each.replace(",", "")) for each in (digits, last_digits or digits))
    last *= _TIMES.get((last_times or "" if last_digits else times or "").strip(), 1)
    first *= _TIMES.get((times or (last_times if first < 1000 else "") or "").strip(), 1)
    return (first + last) / 2 * (-1 if minus else 1)


def _plainness(folded: str, match: re.Match[str], asked: Asked) -> int | None:
    """Higher for a number that is more plainly the answer; None for one that cannot be it."""
    before, after, value = (
        folded[max(0, match.start() - 100) : match.start()],
        folded[match.end() :][:60],
        _value(match),
    )
    money = bool(match[2] or re.match(r" ?(?:dollars|usd|euros|pounds|[€£])", after))
    over = re.match(r"(?: points?)? ?(?:/|out of(?: a possible)?) ?(\d+)", after)
    if re.search(r"(?:/|out of(?: a possible)?) ?$", before) or (asked.currency and re.match(r" ?%", after)):
        return None
    if asked.scale and (money or not asked.scale[0] <= value <= asked.scale[1]):
        return None
    if asked.scale and over and float(over[1]) != asked.scale[1]:
        return None
    if not money and _COUNTED.match(after):
        return None
    line = before.rpartition("\n")[2]
    lead = before if not line.strip() else line  # A label may stand on the line above.
    stands = money or bool(_STANDS.match(after))
    opens = stands and not re.search(r"\w", folded[: match.start()][-200:])
    alone = not re.search(r"\w", line) and re.match(r"(?: ?/ ?\d+| ?%)?[ .]*(?:\n|$)", after)
    label = 4 if _FINAL.search(lead) else 3 if _GIVEN.search(lead) else 2 if _LABELLED.search(lead) else 0
    return (
        max(label, 3 * bool(alone), 6 * opens)
        + (opens and bool(alone))
        + 2 * (stands and not over and match.start() < _OPENING and not re.match(r" ?[-•|]", line))
        + 2 * bool(over)
        + (2 if money else -1) * bool(asked.currency)
        - 2 * bool(match[6])
        - 3 * bool(_ASIDE.search(line) or re.match(r" (?:\w+ )?bonus", after))
        - (not stands)
        - (value in asked.given and not (over or label > 2 or opens or alone))
    )
