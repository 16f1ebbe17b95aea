"""Why the detector scored a text as it did: SHAP, LIME, attention and counterfactuals."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mgs.explain.evaluation import Faithfulness, faithfulness
    from mgs.explain.explanation import Explanation, explain

__all__ = ["Explanation", "Faithfulness", "explain", "faithfulness"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` does not wait for numpy.
    if name not in __all__:
        raise AttributeError(f"module 'mgs.explain' has no attribute {name!r}")
    module = "evaluation" if name.lower() == "faithfulness" else "explanation"
    return getattr(import_module(f"mgs.explain.{module}"), name)
