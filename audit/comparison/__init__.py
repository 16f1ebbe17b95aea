"""Finished runs side by side."""

from collections.abc import Sequence
from pathlib import Path

from mgs.audit.comparison.differences import Comparison, compare_runs
from mgs.audit.comparison.files import write_comparison


def compare(folders: Sequence[str | Path], out: str | Path | None = None) -> Comparison:
    """Compare every pair of runs. Of two runs of one model, the one named later is the newer.

    `out` is a folder for `report.html`, `report.json` and `summary.md`.
    """
    comparison = compare_runs(folders)
    if out:
        write_comparison(comparison, Path(out).expanduser())
    return comparison
