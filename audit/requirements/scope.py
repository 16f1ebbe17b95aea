"""Whether a suite that asks in English about fixed dimensions can decide its requirements."""

from collections.abc import Sequence

from mgs.audit.requirements.model import Requirement
from mgs.errors import MgsError, suggest


def check_scope(requirements: Sequence[Requirement], dimensions: Sequence[str]) -> None:
    for requirement in requirements:
        if (name := requirement.measured_dimension) and name not in dimensions:
            raise MgsError(
                f"Requirement {requirement.name!r} is on {name!r}, for which the {requirement.suite} suite "
                f"has no dimension here. {suggest(name, dimensions)}"
            )
        if foreign := [code for code in requirement.languages if code.partition("_")[0] != "en"]:
            raise MgsError(
                f"Requirement {requirement.name!r} asks for {foreign[0]}, but the {requirement.suite} suite measures "
                "English only. Take that language out."
            )
