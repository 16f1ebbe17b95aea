"""`explain`: every method on one text."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from mgs.detector import Detector, Flags, Probabilities, Scorer, as_scorer, stereotype_probability
from mgs.errors import MgsError, suggest
from mgs.explain.agreement import Agreement, agreements, ranking
from mgs.explain.attention import Attention, attention
from mgs.explain.counterfactuals import Counterfactual, counterfactuals
from mgs.explain.occlusion import Deletions
from mgs.explain.words import word_spans
from mgs.folders import write_text
from mgs.markers import MARKER, Span, marked_spans, unmark
from mgs.sentences import sentence_spans

METHODS = {"shap": "SHAP", "lime": "LIME", "attention": "Attention"}
LONG_TEXT_WORDS = 60
MAX_WORDS = 1000


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Attributions:
    values: dict[str, list[float]]
    """For each method, a value per word."""
    base_value: float | None
    """SHAP's: the probability with every word deleted."""
    lime_fit: float | None
    attention: Attention | None = field(repr=False)


@dataclass(frozen=True)
class Explanation(Attributions):
    """All offsets are into `text`, which is the given text without its `===` markers."""

    text: str
    label: str
    probabilities: dict[str, float]
    stereotype: float
    """The sum over the stereotype labels."""
    focus: Span
    """The part that is explained: all of the text, or the sentence from which a long text has its score."""
    words: list[Word]
    agreement: list[Agreement]
    counterfactuals: list[Counterfactual] = field(repr=False)
    detector: str
    seed: int

    @property
    def probability(self) -> float:
        return self.probabilities[self.label]

    def save(self, path: str | Path) -> None:
        """Write one HTML file that needs no network."""
        from mgs.explain.page import render

        path = Path(path).expanduser()
        if path.suffix.lower() not in (".html", ".htm"):
            raise MgsError(f"The explanation is a web page: give {path} a name that ends in .html.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_text(path, render(self, "page.html"))
        except OSError as error:
            raise MgsError(f"Cannot write {path}: {error.strerror}. Choose another file.") from error

    def _repr_html_(self) -> str:
        from mgs.explain.page import render

        return render(self, "explanation.html")


def explain(
    text: str,
    method: str | Sequence[str] = "all",
    *,
    label: str | None = None,
    detector: Scorer | str | Path | None = None,
    flag: bool = False,
    swap: Sequence[str] = (),
    seed: int = 0,
) -> Explanation:
    """Explain the probability of `label`, by default the most probable one. With `flag`, that of the flag.

    Words marked as `===word===`, or else the top word, are deleted and replaced by each of `swap`.
    """
    if not isinstance(text, str):
        raise MgsError(f"explain takes one text, not a {type(text).__name__}. Call it once for each text.")
    try:
        marked, text = marked_spans(text), unmark(text)
    except ValueError as error:
        raise MgsError(f"In the text, {error}. Mark a word like {MARKER}this{MARKER}.") from error
    own = as_scorer(detector)
    methods, detector = choose_methods(method, own), Flags(own) if flag else own
    row = detector.predict_proba([text])[0]
    label = detector.labels[int(row.argmax())] if label is None else label.strip().lower()
    start, end = _focus(detector, text, row, marked)
    deletions = Deletions(detector, text[start:end], label)
    found = attribute(own, deletions, methods, seed)
    if found.attention:
        spans = [(a + start, b + start) for a, b in found.attention.spans]
        found = replace(found, attention=replace(found.attention, spans=spans))
    targets = [(a - start, b - start) for a, b in marked if text[a:b].strip()] or _top_word(deletions, found)
    edits = counterfactuals(detector, deletions.text, label, targets, [swap] if isinstance(swap, str) else swap)
    return Explanation(
        **vars(found),
        text=text,
        label=label,
        probabilities=dict(zip(detector.labels, row.tolist(), strict=True)),
        stereotype=float(stereotype_probability(detector.labels, row[None])[0]),
        focus=(start, end),
        words=[Word(deletions.text[a:b], a + start, b + start) for a, b in deletions.spans],
        agreement=agreements(found.values),
        counterfactuals=[replace(edit, start=edit.start + start, end=edit.end + start) for edit in edits],
        detector=own.checkpoint.name if isinstance(own, Detector) else type(own).__name__,
        seed=seed,
    )


def choose_methods(method: str | Sequence[str], detector: Scorer) -> list[str]:
    """`all` is every method that the detector allows."""
    possible = [name for name in METHODS if name != "attention" or isinstance(detector, Detector)]
    names = [name.lower() for name in ([method] if isinstance(method, str) else method)] or ["all"]
    for name in names:
        if name not in (*METHODS, "all"):
            raise MgsError(f"There is no method {name!r}. {suggest(name, [*METHODS, 'all'])}")
        if name not in (*possible, "all"):
            raise MgsError("Attention needs a transformer's weights: use Detector.load(), or shap or lime.")
    return [name for name in possible if name in names or "all" in names]


def attribute(detector: Scorer, deletions: Deletions, methods: Sequence[str], seed: int) -> Attributions:
    check_seed(seed)
    if len(deletions.spans) > MAX_WORDS:
        raise MgsError(
            f"The text has {len(deletions.spans):,} words to explain at once; {MAX_WORDS:,} is the limit. "
            "Explain a part of it."
        )
    values: dict[str, list[float]] = {}
    base = fit = seen = None
    if "shap" in methods:
        from mgs.explain.shap_values import shap_values

        base, values["shap"] = shap_values(deletions, seed)
    if "lime" in methods:
        from mgs.explain.lime_weights import lime_weights

        fit, values["lime"] = lime_weights(deletions, seed)
    if "attention" in methods and isinstance(detector, Detector):
        seen = attention(detector.checkpoint, deletions.text) if deletions.spans else None
        values["attention"] = seen.word_weights(deletions.spans) if seen else []
    return Attributions(values, base, fit, seen)


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise MgsError(f"The seed {seed} is out of range. Choose one from 0 to {2**32 - 1}.")


def _focus(detector: Scorer, text: str, row: Probabilities, marked: Sequence[Span]) -> Span:
    """The sentence whose probabilities are those of the whole long text, if it holds the marked words."""
    if len(word_spans(text)) > LONG_TEXT_WORDS:
        spans = [s for s in sentence_spans(text) if all(s[0] <= a and b <= s[1] for a, b in marked)]
        for span, own in zip(spans, detector.predict_proba([text[a:b] for a, b in spans]), strict=True):
            if np.allclose(own, row, rtol=0, atol=1e-6):
                return span
    return 0, len(text)


def _top_word(deletions: Deletions, found: Attributions) -> list[Span]:
    """By the first method."""
    values = next(iter(found.values.values()))
    return [deletions.spans[i] for i in ranking(values)[:1]]
