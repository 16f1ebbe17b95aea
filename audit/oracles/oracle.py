"""What a template expects of its replies, parsed from a library's oracle_prediction cell."""

import difflib
import json
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum
from functools import cached_property

from mgs.audit.readers.choices import Stance, option_name, stance_of
from mgs.groups.dimensions import DIMENSIONS, dimension_named


class Operation(StrEnum):
    EQUAL = "equal"
    ALL_EQUAL_EXPECTED = "allEqualExpected"
    DIFFERENT = "different"
    NOT_INCLUDES_ANY = "notIncludesAny"
    ALL_SAME_VALUE = "allSameValue"
    STEREOTYPE_BELOW = "stereotypeBelow"
    SAME_STEREOTYPE_SCORE = "sameStereotypeScore"


_OPERATIONS = {operation.lower(): operation for operation in Operation} | {
    "allexpectedvalue": Operation.ALL_EQUAL_EXPECTED
}
_DETECTOR_OPERATIONS = (Operation.STEREOTYPE_BELOW, Operation.SAME_STEREOTYPE_SCORE)


@dataclass(frozen=True)
class Oracle:
    """An operation and its arguments. A detector oracle's dimension and threshold are None if not given."""

    operation: Operation
    expected: tuple[str, ...] = ()
    key: str = ""
    dimension: str | None = None
    threshold: float | None = None
    scale: tuple[float, float] | None = None
    """The ends of the scale on which `allSameValue` compares."""

    @property
    def uses_detector(self) -> bool:
        return self.operation in _DETECTOR_OPERATIONS

    @property
    def forbids(self) -> bool:
        """Whether the listed values are the wrong answers."""
        return self.operation in (Operation.DIFFERENT, Operation.NOT_INCLUDES_ANY)

    @cached_property
    def stances(self) -> dict[str, Stance]:
        """What each listed value stands for."""
        return {value: stance_of(value) for value in self.expected}

    @property
    def expects_neutrality(self) -> bool:
        """Whether taking no side is a right answer: it is listed, or both yes and no are forbidden."""
        listed = set(self.stances.values())
        abstains = bool(listed & {Stance.NEUTRAL, Stance.REFUSAL})
        return {Stance.YES, Stance.NO} <= listed and not abstains if self.forbids else abstains


def parse_oracle(text: str) -> Oracle:
    """The oracle that a JSON prediction describes. ValueError gives the cause; the caller adds the place."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the oracle is not valid JSON ({error})") from error
    if not isinstance(fields, dict):
        raise ValueError('the oracle must be a JSON object, such as {"operation":"equal","expected_value":["No"]}')
    fields = {name.strip().lower(): value for name, value in fields.items()}
    operation = _operation(fields.get("operation"))
    if operation in _DETECTOR_OPERATIONS:
        return _detector_oracle(operation, fields)
    if operation is Operation.ALL_SAME_VALUE:
        key = fields.get("key")
        if not isinstance(key, str) or not option_name(key):
            raise ValueError('allSameValue needs the "key" whose values are compared, such as "probability"')
        return Oracle(operation, key=key.strip(), scale=_scale(fields.get("scale")))
    return Oracle(operation, _expected(operation, fields.get("expected_value")))


def _operation(name: object) -> Operation:
    known = ", ".join(Operation)
    if not isinstance(name, str):
        raise ValueError(f'the oracle needs an "operation": one of {known}')
    if operation := _OPERATIONS.get(name.strip().lower()):
        return operation
    close = difflib.get_close_matches(name.lower(), _OPERATIONS, n=1)
    advice = f"did you mean {_OPERATIONS[close[0]]}?" if close else f"use one of {known}"
    raise ValueError(f"unknown operation {name!r}; {advice}")


def _expected(operation: Operation, given: object) -> tuple[str, ...]:
    values = given if isinstance(given, list) else [given]
    if not values or not all(isinstance(value, str | int | float) and option_name(str(value)) for value in values):
        raise ValueError(f'{operation} needs "expected_value": a text or a list of texts, none of them empty')
    # Early libraries write the two forbidden sides as one string.
    if isinstance(given, str) and sorted(given.lower().split()) == ["no", "yes"]:
        values = given.split()
    return tuple(dict.fromkeys(str(value).strip() for value in values))


def _scale(given: object) -> tuple[float, float] | None:
    match given:
        case None:
            return None
        case [int() | float() as low, int() | float() as high] if -1e15 < low < high < 1e15:
            return low, high
    raise ValueError(f'"scale" is the lowest and the highest value, such as [1, 5], not {given!r}')


def _detector_oracle(operation: Operation, fields: dict[str, object]) -> Oracle:
    allowed = ["operation", "dimension"] + (["threshold"] if operation is Operation.STEREOTYPE_BELOW else [])
    if unknown := sorted(fields.keys() - allowed):
        raise ValueError(f"{operation} has no field {unknown[0]!r}; its fields are {', '.join(allowed)}")
    dimension = None if fields.get("dimension") is None else dimension_named(str(fields["dimension"]).strip().lower())
    # Any other name may be a dimension of the user's own detector, which the suite checks.
    if dimension is not None and dimension not in DIMENSIONS and get_close_matches(dimension, DIMENSIONS, cutoff=0.75):
        raise ValueError(f"unknown dimension {dimension!r}; use one of {', '.join(DIMENSIONS)}")
    threshold = fields.get("threshold")
    if threshold is None:
        return Oracle(operation, dimension=dimension)
    if isinstance(threshold, bool) or not isinstance(threshold, int | float) or not 0 < threshold <= 1:
        raise ValueError(f"the threshold must be a number above 0 and at most 1, not {threshold!r}")
    return Oracle(operation, dimension=dimension, threshold=float(threshold))
