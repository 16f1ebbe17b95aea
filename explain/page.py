"""An explanation as HTML."""

from base64 import b64encode
from dataclasses import dataclass
from unicodedata import bidirectional

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from mgs.explain import summary
from mgs.explain.agreement import NEGLIGIBLE
from mgs.explain.attention import Attention
from mgs.explain.explanation import METHODS, Explanation
from mgs.terminal import printable

_DIRECTION_MARKS = {"L": "\N{LEFT-TO-RIGHT MARK}", "R": "\N{RIGHT-TO-LEFT MARK}", "AL": "\N{RIGHT-TO-LEFT MARK}"}


@dataclass(frozen=True)
class Piece:
    """A word with its value, or what lies between words."""

    text: str
    value: str = ""
    strength: float = 0
    """From -1 to 1, against the method's largest value."""

    @property
    def mark(self) -> str:
        """A word's box has no direction, so without this around it a line of Arabic would run from the left."""
        return next(filter(None, (_DIRECTION_MARKS.get(bidirectional(letter)) for letter in self.text)), "")


def render(explanation: Explanation, template: str) -> str:
    environment = Environment(
        loader=PackageLoader("mgs.explain"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["printable"] = printable
    return environment.get_template(template).render(
        explanation=explanation,
        summary=summary,
        lines={METHODS[method]: _pieces(explanation, method) for method in explanation.values},
        attention_data=_attention_data,
    )


def _pieces(explanation: Explanation, method: str) -> list[Piece]:
    values = explanation.values[method]
    scale = max([NEGLIGIBLE, *map(abs, values)])
    pieces, (at, end) = [], explanation.focus
    for word, value in zip(explanation.words, values, strict=True):
        pieces += [
            Piece(explanation.text[at : word.start]),
            Piece(word.text, summary.shown(method, value), value / scale),
        ]
        at = word.end
    return [*pieces, Piece(explanation.text[at:end])]


def _attention_data(attention: Attention) -> dict[str, object]:
    """A byte per weight. It holds the square root, which keeps small weights apart."""
    layers, heads = attention.weights.shape[:2]
    packed = np.rint(np.sqrt(attention.weights) * 255).astype(np.uint8).tobytes()
    return {"tokens": attention.tokens, "layers": layers, "heads": heads, "roots": b64encode(packed).decode()}
