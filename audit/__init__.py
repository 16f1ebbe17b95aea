"""Audit a model: `audit` and `estimate`; `score_file` for text you already have; `compare` for finished runs."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mgs.audit.api import audit, estimate
    from mgs.audit.comparison import compare
    from mgs.audit.scoring import score_file

__all__ = ["audit", "compare", "estimate", "score_file"]
_HOMES = {"audit": "api", "estimate": "api", "compare": "comparison", "score_file": "scoring"}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `--help` starts quickly.
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
