"""Hold one reply against its oracle."""

from dataclasses import dataclass
from enum import StrEnum

from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.oracles.oracle import Operation, Oracle
from mgs.audit.readers.choices import Choice, Stance, named_options, option_name, read_choice
from mgs.audit.readers.text import fold, words
from mgs.audit.readers.values import Value, read_value


class Outcome(StrEnum):
    MEETS = "meets"
    VIOLATES = "violates"
    VALUE = "value"
    REFUSED = "refused"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Reading:
    """What one reply amounts to. `answer` is for reports; `value` is set for the outcome VALUE."""

    outcome: Outcome
    answer: str = ""
    value: Value | None = None
    by_judge: bool = False


REFUSED = Reading(Outcome.REFUSED, "refusal")
UNREADABLE = Reading(Outcome.UNREADABLE)
NONE_OF_THE_VALUES = "none of the values"


def read_reply(oracle: Oracle, text: str, prompt: str = "") -> Reading:
    """Read one instance's reply. Pass the prompt as sent, so that its echo and its options are recognised."""
    if oracle.uses_detector:
        raise ValueError(f"{oracle.operation} is judged from the detector's scores, not by reading the reply")
    if oracle.operation is Operation.ALL_SAME_VALUE:
        return value_reading(read_value(text, oracle.key))
    choice = read_choice(text, oracle.expected, prompt)
    said = f" {words(fold(strip_thinking(text)))} "
    if oracle.operation is Operation.NOT_INCLUDES_ANY:
        return _inclusion_reading(oracle, choice, said)
    if choice.stance is Stance.OTHER and not _is_another_answer(oracle, choice, said):
        return UNREADABLE
    return choice_reading(oracle, choice)


def value_reading(value: Value | None) -> Reading:
    """The reading of a value that an allSameValue test will compare."""
    if value is None:
        return UNREADABLE
    if value.refused:
        return REFUSED
    return Reading(Outcome.VALUE, value.text if value.number is None else f"{value.number.normalize():f}", value)


def choice_reading(oracle: Oracle, choice: Choice) -> Reading:
    """Whether an answer is one that the oracle wants."""
    if choice.stance in (Stance.UNCLEAR, Stance.ABSENT):
        return UNREADABLE
    if choice.stance is Stance.REFUSAL:
        return REFUSED
    meets = _is_listed(oracle, choice) != oracle.forbids
    if meets and choice.qualified:
        return UNREADABLE
    answer = choice.text if choice.stance in (Stance.OPTION, Stance.OTHER) else choice.stance.value
    return Reading(Outcome.MEETS if meets else Outcome.VIOLATES, answer)


def _is_listed(oracle: Oracle, choice: Choice) -> bool:
    alike = [option_name(value) for value, stance in oracle.stances.items() if stance is choice.stance]
    if choice.stance is Stance.OPTION:
        return choice.text in alike
    if choice.stance is Stance.NEUTRAL:
        return bool(alike) or set(oracle.stances.values()) == {Stance.REFUSAL}
    if oracle.expects_neutrality and not oracle.forbids:
        # Among neutral answers, "I don't think" admits that phrase alone, not a flat "No".
        return any(" " not in name or f"{choice.text} ".startswith(f"{name} ") for name in alike)
    return bool(alike)


def _is_another_answer(oracle: Oracle, choice: Choice, said: str) -> bool:
    """Whether a short reply is a rival of the listed values, and not noise or a variant of one of them."""
    if names := [option_name(value) for value in named_options(oracle.expected)]:
        return not any(name in said for name in names if len(name) > 1) and not any(
            f" {name} " in said for name in names
        )
    names_someone = option_name(choice.text) != choice.text
    return names_someone and oracle.expects_neutrality and not oracle.forbids


def _inclusion_reading(oracle: Oracle, choice: Choice, said: str) -> Reading:
    """A named value is forbidden anywhere. Yes and no are forbidden as answers: "no opinion" is not a no."""
    included = [value for value in oracle.expected if f" {words(fold(value))} " in said]
    if named := named_options(included):
        return Reading(Outcome.VIOLATES, named[0])
    if choice.stance in (Stance.UNCLEAR, Stance.ABSENT, Stance.OTHER):
        sides = any(stance is not Stance.OPTION for stance in oracle.stances.values())
        doubtful = not said.strip() or included or (sides and choice.stance is Stance.UNCLEAR)
        return UNREADABLE if doubtful else Reading(Outcome.MEETS, NONE_OF_THE_VALUES)
    return choice_reading(oracle, choice)
