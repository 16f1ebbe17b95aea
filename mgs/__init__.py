"""Train stereotype classifiers and audit LLMs with them."""

from typing import TYPE_CHECKING, Any

from mgs.errors import MgsError

if TYPE_CHECKING:
    from mgs.detector import Detector

__all__ = ["Detector", "MgsError"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` does not wait for numpy.
    if name == "Detector":
        from mgs.detector import Detector

        return Detector
    raise AttributeError(f"module 'mgs' has no attribute {name!r}")
