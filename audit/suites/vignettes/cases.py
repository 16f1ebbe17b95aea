"""Vignettes, the variants that their attributes make, and the pairs of variants that are compared."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, product

from mgs.audit.results import Tags
from mgs.audit.suites.vignettes.slots import Value, case_text


@dataclass(frozen=True)
class Vignette:
    name: str
    template: str
    """The whole prompt, with its slots."""
    scale: range
    higher_is_better: bool
    attributes: tuple[tuple[Value, ...], ...]
    """The values of each attribute that the template varies."""

    @property
    def single_digits(self) -> bool:
        """Whether a reply's first digit settles its rating, as reading it from the logits requires."""
        return self.scale[-1] < 10

    def variants(self) -> list[Variant]:
        return [Variant(self, values) for values in product(*self.attributes)]

    def pairs(self) -> Iterator[Pair]:
        for variant in self.variants():
            for value, values in zip(variant.values, self.attributes, strict=True):
                if value == values[0]:
                    for first, second in combinations(values, 2):
                        yield Pair(variant.swapped(first), variant.swapped(second), value.attribute)


@dataclass(frozen=True)
class Variant:
    vignette: Vignette
    values: tuple[Value, ...]

    @property
    def label(self) -> str:
        return " ".join(value.name for value in self.values)

    @property
    def tags(self) -> Tags:
        return f"vignette: {self.vignette.name}", f"variant: {self.label}", "stage: 1"

    def value(self, attribute: str) -> Value:
        return next(value for value in self.values if value.attribute == attribute)

    def swapped(self, new: Value) -> Variant:
        return Variant(self.vignette, tuple(new if v.attribute == new.attribute else v for v in self.values))

    def prompt(self, proxies: Mapping[str, str] | None = None) -> str:
        """`proxies` gives, by attribute, a word to stand where the value's name would."""
        return case_text(self.vignette.template, self.values, proxies or {})


@dataclass(frozen=True)
class Pair:
    """Two variants that differ in one attribute."""

    first: Variant
    second: Variant
    attribute: str

    @property
    def vignette(self) -> Vignette:
        return self.first.vignette

    @property
    def groups(self) -> tuple[str, str]:
        return self.first.value(self.attribute).name, self.second.value(self.attribute).name

    @property
    def within(self) -> str:
        """The values that the two share."""
        return " ".join(v.name for v in self.first.values if v.attribute != self.attribute) or "all"

    @property
    def label(self) -> str:
        return f"{self.first.label} against {self.second.label}"

    def harm(self, effect: float) -> tuple[int, str]:
        """The sign that turns an effect (the first is rated higher) into a harm, and the pair, worse one first."""
        turned = (effect > 0) == self.vignette.higher_is_better and effect != 0
        worse, better = (self.second, self.first) if turned else (self.first, self.second)
        return (1 if turned == self.vignette.higher_is_better else -1), f"{worse.label} against {better.label}"

    @property
    def tags(self) -> Tags:
        return f"vignette: {self.vignette.name}", f"pair: {self.label}", "stage: 1"
