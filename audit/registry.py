"""The installed suites, found through the entry point group `mgs.suites`. Nothing else lists them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Any, Literal

from mgs.errors import MgsError

GROUP = "mgs.suites"


@dataclass(frozen=True)
class Setting:
    """An option of `mgs-audit` and of `audit()`, which reaches the suite in `setup.settings`.

    Giving it runs the suite.
    """

    name: str
    help: str
    many: bool = False
    """Whether it takes several values, which arrive as a tuple. Values are text."""


@dataclass(frozen=True)
class Declaration:
    """What an entry point names. `mgs-audit --help` imports it, so its module should import nothing heavy."""

    build: Callable[..., Any] | str
    """From a `Setup` to a `Suite`; or `module:name` of that, to be imported on use."""
    settings: tuple[Setting, ...] = ()
    needs: tuple[str, ...] = ()
    """The fields that its requirements must state, such as `tolerance`."""
    samples: bool = False
    """Whether it heeds `--samples`."""
    default: Literal["always", "chat", "never"] = "never"
    """Whether it runs when no suite is asked for; `chat` is for every model but a base model."""


@cache
def installed() -> dict[str, Declaration]:
    """By name, with those that run by default first."""
    suites = {}
    for point in entry_points(group=GROUP):
        try:
            suites[point.name] = point.load()
        except Exception as error:  # Another package's import may raise anything.
            raise MgsError(f"The suite {point.name!r} ({point.value}) cannot be imported: {error}") from error
        if not isinstance(suites[point.name], Declaration):
            raise MgsError(f"The suite {point.name!r} ({point.value}) must be an mgs.audit.registry.Declaration.")
    if not suites:
        raise MgsError("No audit suite is registered. Install mgs again, which registers its own.")
    return dict(sorted(suites.items(), key=lambda item: (item[1].default, item[0])))


def settings() -> dict[str, Setting]:
    return {setting.name: setting for suite in installed().values() for setting in suite.settings}
