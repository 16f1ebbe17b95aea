"""An explanation as the sentences and tables that the terminal and the page share."""

from dataclasses import dataclass
from itertools import groupby

from mgs.explain.agreement import ranking
from mgs.explain.counterfactuals import Counterfactual
from mgs.explain.evaluation import Faithfulness
from mgs.explain.explanation import METHODS, Explanation

SHOWN_WORDS = 30
SHOWN_SWAPS = 3


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def signed(value: float) -> str:
    return f"{value:+z.3f}"


def shown(method: str, value: float) -> str:
    return f"{value:.3f}" if method == "attention" else signed(value)


def headline(explanation: Explanation) -> str:
    return f"{explanation.label}: {explanation.probability:.3f} (any stereotype: {explanation.stereotype:.3f})"


def notes(explanation: Explanation) -> list[str]:
    lines = []
    if not explanation.words:
        return ["The text has no words to explain."]
    if explanation.focus != (0, len(explanation.text)):
        lines.append("This long text has the score of one of its sentences. All figures are for that one.")
    if explanation.base_value is not None:
        added = round(explanation.probability, 3) - round(explanation.base_value, 3)  # Adds up as printed.
        lines.append(
            f"SHAP: {explanation.base_value:.3f} with no words, and "
            f"{signed(added)} from the words, make {explanation.probability:.3f}."
        )
    if explanation.lime_fit is not None:
        lines.append(f"LIME: its linear model fits with R² {explanation.lime_fit:.2f}; 1 is a perfect fit.")
    if explanation.attention:
        lines.append("Attention shows where the detector looks. It is the same for every label.")
        if explanation.attention.truncated:
            lines.append(f"Attention covers only the first {len(explanation.attention.tokens)} tokens.")
    return lines


def word_table(explanation: Explanation) -> Table:
    """In text order. Of many words, those that the first method gives the largest values, of either sign."""
    first = next(iter(explanation.values.values()))
    chosen = sorted(ranking([abs(value) for value in first])[:SHOWN_WORDS].tolist())
    rows = [
        [str(i + 1), explanation.words[i].text, *(shown(m, v[i]) for m, v in explanation.values.items())]
        for i in chosen
    ]
    title = "Words" if len(chosen) == len(first) else f"The strongest {len(chosen)} of {len(first)} words"
    return Table(title, ["#", "Word", *(METHODS[method] for method in explanation.values)], rows)


def agreement_table(explanation: Explanation) -> Table:
    rows = [
        [
            " and ".join(METHODS[method] for method in pair.methods),
            f"{pair.correlation:z.2f}",
            "yes" if pair.same_top_word else "no",
            f"{pair.shared} of {pair.top}",
        ]
        for pair in explanation.agreement
    ]
    return Table("Agreement", ["Methods", "Rank correlation", "Same top word", "Top words shared"], rows)


def counterfactual_table(explanation: Explanation, whole: bool = False) -> Table:
    """Unless `whole`, only the lowest and highest of each group's swaps."""
    edits: list[Counterfactual] = []
    for _, group in groupby(explanation.counterfactuals, lambda edit: (edit.start, edit.end)):
        own = list(group)
        extremes = own[:SHOWN_SWAPS] + own[-SHOWN_SWAPS:]
        edits += [e for e in own if whole or e in extremes or not e.group_swap]
    rows = [
        [
            edit.original,
            edit.replacement or "(deleted)",
            f"{edit.probability:.3f}",
            signed(edit.change),
            f"{edit.stereotype:.3f}",
        ]
        for edit in edits
    ]
    total = len(explanation.counterfactuals)
    title = "Counterfactuals" + (f": {len(rows)} of {total}, with the extremes" if len(rows) < total else "")
    return Table(title, ["Word", "Replaced by", "Probability", "Change", "Any stereotype"], rows)


def faithfulness_table(result: Faithfulness) -> Table:
    rows = [
        [METHODS[name], f"{m.in_span.count}/{m.in_span.total} = {m.in_span}"]
        + [str(mean) for mean in (m.in_span_gain, m.fall, m.fall_gain)]
        for name, m in result.methods.items()
    ]
    share, (low, high) = result.random_in_span.value, result.random_in_span.interval
    rows.append(["Random words", f"{share:.1%} ({low:.1%} to {high:.1%})", "", str(result.random_fall), ""])
    return Table(
        f"Faithfulness on {result.rows} MGS test stereotypes, with 95% intervals",
        ["Method", "Top word is marked", "Over random", "Fall without the top fifth", "Over random"],
        rows,
    )
