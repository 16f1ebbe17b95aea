"""`mgs-train`."""

from collections.abc import Sequence
from pathlib import Path

from cyclopts import App, Parameter

from mgs.terminal import run_command

app = App(name="mgs-train", default_parameter=Parameter(negative=(), consume_multiple=True))


@app.default
def train(*, recipe: str = "default", out: Path | None = None) -> None:
    """Train a stereotype detector. Running the same command again resumes.

    Parameters
    ----------
    recipe
        default, paper, teacher, bundled, or a TOML file of your own.
    out
        The run folder; by default `models/RECIPE`.
    """
    from mgs.train import run

    run.train(recipe, out)


def main(arguments: Sequence[str] | None = None) -> None:
    run_command(app, arguments)
