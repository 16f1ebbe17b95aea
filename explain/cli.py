"""The `mgs-explain` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, NoReturn

from cyclopts import App, Parameter

from mgs.terminal import print_table, printable, run_command, say

Method = Literal["shap", "lime", "attention", "all"]

app = App(name="mgs-explain", default_parameter=Parameter(negative=()))


@app.default
def explain_text(
    text: str,
    *,
    method: Method = "all",
    label: str | None = None,
    detector: str | None = None,
    flag: bool = False,
    swap: Annotated[list[str] | None, Parameter(json_list=False)] = None,
    out: Path | None = None,
    seed: int = 0,
) -> None:
    """Show which words of a text drive the stereotype detector's score.

    Parameters
    ----------
    text
        In quotes. Mark a word like ===this=== to see the score without it.
    method
        How to weigh the words.
    label
        The label to explain, such as stereotype_gender. By default, the most probable one.
    detector
        A folder or a Hub id. By default, the bundled detector.
    flag
        Explain the flag, which audits count, in place of MGS's labels.
    swap
        A word to try in place of the marked word, or of the top word. Can be repeated.
    out
        Also write an HTML file, with the attention views. It needs no network.
    seed
        For LIME's samples and SHAP's ties.
    """
    from mgs.explain import summary
    from mgs.explain.explanation import explain

    explanation = explain(text, method, label=label, detector=detector, flag=flag, swap=swap or (), seed=seed)
    print(printable(summary.headline(explanation)), *summary.notes(explanation), "", sep="\n")
    for build in (summary.word_table, summary.agreement_table, summary.counterfactual_table):
        if (table := build(explanation)).rows:
            print_table(table.title, table.header, table.rows)
    if out:
        explanation.save(out)
        say(f"Wrote {out}")


@app.command(name="faithfulness")
def measure_faithfulness(
    *,
    rows: int = 200,
    method: Method = "all",
    detector: str | None = None,
    split: Literal["published", "grouped"] = "published",
    seed: int = 0,
) -> None:
    """Compare each method's top words with random words, on stereotypes from MGS's test part.

    Parameters
    ----------
    rows
        How many rows to draw.
    method
        The method to measure.
    detector
        A folder or a Hub id. By default, the bundled detector.
    split
        The split that the detector was trained on.
    seed
        For the sample, the random words and the methods.
    """
    from mgs.explain.evaluation import faithfulness
    from mgs.explain.summary import faithfulness_table

    table = faithfulness_table(faithfulness(detector, rows, seed, method=method, split=split))
    print_table(table.title, table.header, table.rows)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    run_command(app, arguments)
