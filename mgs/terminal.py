"""What the three commands share: printing that keeps text as text, progress, and errors as exit codes."""

import re
import sys
from collections.abc import Iterable, Sequence
from io import TextIOWrapper
from typing import TYPE_CHECKING, NoReturn

from mgs.errors import IncompleteError, MgsError

if TYPE_CHECKING:
    from cyclopts import App
    from rich.progress import Progress

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """Control characters are spelt out, so that they do nothing."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(message: object) -> None:
    """A status line, on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(printable(name), overflow="fold") for name in header)
    table = Table(*columns, title=printable(title), title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(printable, row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 160).print(table)


def progress() -> Progress:
    """A progress display on standard error, shown only in a terminal or a notebook."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=console, disable=not (console.is_terminal or console.is_jupyter))


def run_command(app: App, arguments: Sequence[str] | None = None) -> NoReturn:
    """Exit with the code that the command returns. Code 1 means a failed requirement and nothing else."""
    from cyclopts import CycloptsError

    if isinstance(sys.stdout, TextIOWrapper):  # A pipe on Windows cannot take every character.
        sys.stdout.reconfigure(errors="backslashreplace")
    app.suppress_keyboard_interrupt = False
    try:
        code = app(arguments, exit_on_error=False, result_action="return_value")
    except CycloptsError:
        code = MgsError.exit_code
    except MgsError as error:
        say(f"Error: {error}")
        code = error.exit_code
    except (KeyboardInterrupt, OSError) as error:
        say(f"Stopped: {str(error) or 'interrupted'}. What was done is kept; run the same command to continue.")
        code = IncompleteError.exit_code
    except Exception:
        import traceback

        say(traceback.format_exc())
        code = IncompleteError.exit_code
    sys.exit(code or 0)
