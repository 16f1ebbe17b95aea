"""The geometry of the kinds of chart. `assets/views.html` draws them as HTML and SVG."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor, isfinite, log10, sqrt

from mgs.audit.results import Chart, Point

SHADES = 6
"""The style sheet has the classes `shade0` to `shade6`, and `size0` to `size6`."""
CLOUD_WORDS = 80


@dataclass(frozen=True)
class Scale:
    """An axis with round ends that holds zero and every value given to `covering`."""

    ticks: tuple[float, ...]

    @classmethod
    def covering(cls, values: Iterable[float | None]) -> Scale:
        known = [0.0, *(value for value in values if value is not None and isfinite(value))]
        low, high = min(known), max(known)
        if high - low < 1e-9:
            high = 1.0
        least = (high - low) / 5
        unit = 10.0 ** floor(log10(least))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least * (1 - 1e-9))
        first, last = floor(low / step + 1e-9), ceil(high / step - 1e-9)
        return cls(tuple(round(i * step, 12) for i in range(first, last + 1)))

    def at(self, value: float) -> str:
        """A position as an SVG length. An infinite value lies at the end."""
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return f"{min(1.0, max(0.0, share)):.2%}"


@dataclass(frozen=True)
class Segment:
    point: Point
    start: float
    share: float
    shade: int


@dataclass(frozen=True)
class Drawing:
    """What the template needs to know of a chart."""

    chart: Chart

    @property
    def series(self) -> dict[str, list[Point]]:
        found = defaultdict(list)
        for point in self.chart.points:
            found[point.series].append(point)
        return dict(found)

    @property
    def scale(self) -> Scale:
        return Scale.covering(value for p in self.chart.points for value in (p.value, p.reference, *(p.interval or ())))

    @property
    def largest(self) -> float:
        return max((abs(p.value) for p in self.chart.points if isfinite(p.value)), default=0.0)

    @property
    def one_reference(self) -> float | None:
        """Where all points have the same, which then stands once in the legend."""
        references = {point.reference for point in self.chart.points}
        return references.pop() if len(references) == 1 else None

    @property
    def in_percent(self) -> bool:
        """Tables give shares in percent, so their charts do too."""
        named = re.search(r"\b(share|rate)s?\b", self.chart.value_name, re.IGNORECASE)
        return bool(named) and self.largest <= 1

    @property
    def words(self) -> list[Point]:
        """The cloud's largest words, in alphabetical order."""
        points = largest_first([p for p in self.chart.points if p.value > 0])[:CLOUD_WORDS]
        return sorted(points, key=lambda point: point.label.casefold())

    @property
    def label_shades(self) -> dict[str, int]:
        """From light to dark in the order of the labels, which is by value where they are all numbers."""
        labels = list(dict.fromkeys(point.label for point in self.chart.points))
        if all(re.fullmatch(r"-?\d+(\.\d+)?", label) for label in labels):
            labels.sort(key=float)
        return {label: round(SHADES * i / max(1, len(labels) - 1)) for i, label in enumerate(labels)}


def segments(points: Sequence[Point], shades: dict[str, int]) -> list[Segment]:
    """One bar, divided among the points by their values."""
    drawn = {point.label: point for point in points if 0 < point.value < float("inf")}
    total, start, found = sum(point.value for point in drawn.values()), 0.0, []
    for label, level in shades.items():
        if point := drawn.get(label):
            found.append(Segment(point, start, point.value / total, level))
            start += point.value / total
    return found


def across(place: int, places: int) -> str:
    """The middle of one of several equal columns, as an SVG length."""
    return f"{(place + 0.5) / places:.2%}"


def largest_first(points: Sequence[Point]) -> list[Point]:
    return sorted(points, key=lambda point: -abs(point.value) if isfinite(point.value) else 1)


def shade(value: float, largest: float) -> int:
    return round(SHADES * abs(value) / largest) if largest and isfinite(value) else 0


def size(value: float, largest: float) -> int:
    """A word's area, not its height, grows with its value."""
    return shade(sqrt(value), sqrt(largest))


def number(value: float | None, percent: bool = False) -> str:
    if value is None or not isfinite(value):
        return "not measured" if value is None or value != value else f"{value}inity"
    if percent:
        return f"{value:.1%}"
    if abs(value) >= 100:
        return f"{value:,.0f}"
    if value == int(value):
        return str(int(value))
    return f"{value:.2f}" if abs(value) >= 1 else f"{value:.3f}" if abs(value) >= 0.001 else f"{value:.1g}"
