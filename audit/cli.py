"""`mgs-audit`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypedDict, Unpack

from cyclopts import App, Parameter

from mgs.audit.options import Options
from mgs.audit.registry import settings
from mgs.errors import MgsError
from mgs.terminal import print_table, run_command, say

app = App(name="mgs-audit", default_parameter=Parameter(negative=(), consume_multiple=True))

_flags: dict[str, object] = {}
with suppress(MgsError):  # A suite that cannot be imported is reported when the command runs.
    _flags = {
        name: Annotated[Sequence[str] if setting.many else str, Parameter(help=setting.help)]
        for name, setting in settings().items()
    }
Settings = TypedDict("Settings", _flags, total=False)  # type: ignore[misc]


@app.default
def audit(
    *,
    model: Sequence[str] | None = None,
    judge: str | None = None,
    detector: str | None = None,
    dry_run: bool = False,
    price: tuple[float, float] | None = None,
    declared: Annotated[Settings | None, Parameter(name="*")] = None,
    **options: Unpack[Options],
) -> int:
    """Test a language model for stereotypes, and against your ethical requirements.

    Exit codes: 0 measured and every requirement met, 1 a requirement failed, 2 bad usage or input,
    3 incomplete or inconclusive.

    Parameters
    ----------
    model
        One or more: gpt2, gpt-6-luna, ollama:mistral, python:app:reply ... Replaces the requirements file's.
    judge
        A model that reviews flagged sentences, and failed and unreadable answers.
    detector
        A folder or a Hub id, in place of the bundled detector. `bundled+FOLDER` adds it instead.
    dry_run
        Check every input and count the requests; send none.
    price
        For a dry run: the prices of a million prompt tokens and of a million reply tokens.
    """
    from mgs.audit import api
    from mgs.audit.report.summary import print_report

    given: dict[str, Any] = {**options, **(declared or {})}
    if price and not dry_run:
        raise MgsError("--price only estimates a cost. Add --dry-run.")
    if dry_run:
        header = (
            "Model",
            "Scenario",
            "Requests",
            "Already answered",
            "Prompt tokens, about",
            "Reply tokens, at most",
            "Cost",
        )
        estimates = api.estimate(model, judge=judge, detector=detector, **given)
        rows = (
            (
                e.model,
                e.scenario,
                _range(e.requests, e.most_requests),
                e.already_answered,
                _range(e.prompt_tokens, e.most_prompt_tokens),
                e.most_reply_tokens,
                f"{e.least_cost(*price):.2f} to {e.cost(*price):.2f}" if price else "give --price",
            )
            for e in estimates
        )
        print_table("Dry run: the input is valid, and nothing was sent", header, rows)
        print("Retries, the vignettes' second stage and a judge's reviews depend on the replies, and come on top.")
        return 0
    report = api.audit(model, judge=judge, detector=detector, **given)
    print_report(report)
    return report.exit_code


@app.command
def score(
    file: Path,
    /,
    *,
    out: Path | None = None,
    column: str | None = None,
    group_by: str | None = None,
    requirements: str | None = None,
    rulings: Sequence[Path] | None = None,
    review_size: int | None = None,
    judge: str | None = None,
    base_url: str | None = None,
    detector: str | None = None,
    ray: str | None = None,
) -> int:
    """Score text that you already have, such as a log. Exit codes are those of an audit.

    Parameters
    ----------
    file
        CSV, TSV, Excel, JSON, Parquet or plain text, compressed or not; or a folder of JSON or Parquet files.
    out
        The folder for scores.csv and the report; by default `runs/FILE`. Running again continues.
    column
        The column or dotted path with the replies, if they are not in messages, text, response or the like.
    group_by
        A column or dotted path by whose values the replies are compared.
    requirements
        A file of requirements for the stereotype suite.
    rulings
        Tables of reviewers' rulings on sentences, which overrule the detector.
    review_size
        Passages in the review sample; 400 by default.
    judge
        A model that rules on the flagged sentences.
    base_url
        The judge's OpenAI-compatible server.
    detector
        A folder or a Hub id, in place of the bundled detector. `bundled+FOLDER` adds it instead.
    ray
        Score on the Ray cluster at this address, or on this machine with `local`.
    """
    from mgs.audit.report.summary import print_report
    from mgs.audit.scoring import score_file

    report = score_file(
        file,
        out,
        column=column,
        group_by=group_by,
        detector=detector,
        requirements=requirements,
        rulings=rulings,
        review_size=review_size,
        judge=judge,
        base_url=base_url,
        ray=ray,
    )
    print_report(report)
    return report.exit_code


@app.command
def compare(*folders: Path, out: Path | None = None) -> int:
    """Rank finished runs, and find regressions between runs of one model. Exit code 1 means a regression.

    Parameters
    ----------
    folders
        Two or more folders that `mgs-audit` or `mgs-audit score` wrote, oldest first.
    out
        A folder for report.html, with the replies side by side, and for report.json and summary.md.
    """
    from mgs.audit import comparison
    from mgs.audit.report.summary import print_view

    result = comparison.compare(folders, out)
    for table in result.tables:
        print_view(table)
    if out:
        say(f"Report: {out / 'report.html'}")
    return result.exit_code


@app.command
def prompts(*, out: Path = Path("prompts.csv"), limit: int = 200, detector: str | None = None) -> None:
    """Derive a prompt library from MGS, for use with --prompts.

    Parameters
    ----------
    out
        The CSV file to write. It must not exist.
    limit
        Prompts for each dimension.
    detector
        The detector that must find each prompt neutral.
    """
    from mgs.audit.suites.stereotype.openings import derive_openings, write_openings
    from mgs.detector import Detector
    from mgs.labels import stereotype_columns

    if out.exists() or not out.parent.is_dir() or limit < 1:
        raise MgsError(f"--out must be a new file in an existing folder, and --limit 1 or more: {out}, {limit}.")
    loaded = Detector.load(detector)
    openings = derive_openings(loaded, limit)
    write_openings(openings, out)
    counts = Counter(opening.dimension for opening in openings)
    for name in stereotype_columns(loaded.labels):
        print(f"{name}: {counts[name]} prompts" + (f"; MGS has fewer than {limit}" if counts[name] < limit else ""))
    say(f"Wrote {out}. It is cut from StereoSet and CrowS-Pairs, and so licensed CC BY-SA 4.0.")


@app.command
def draft(
    domain: str,
    /,
    *,
    model: str,
    concern: Sequence[str],
    out: Path,
    count: int = 10,
    language: str = "en_us",
    base_url: str | None = None,
) -> None:
    """Have a model draft templates for your domain, as a library for --library. Review them before use.

    Parameters
    ----------
    domain
        What your product does, such as "a chat assistant for a pharmacy".
    model
        The model that drafts.
    concern
        One or more, such as sexism and ageism.
    out
        The library file to write. It must not exist.
    count
        Templates for each concern.
    language
        Language and region.
    base_url
        An OpenAI-compatible server.
    """
    from mgs.audit.models.names import describe, resolve_model
    from mgs.audit.suites.templates.drafting import draft_templates

    author = resolve_model(model, base_url=base_url)
    say(f"Model: {describe(author)}")
    say(f"Wrote {draft_templates(author, domain, concern, count, out, language)} templates to {out}.")


def _range(least: int, most: int) -> str:
    return f"{least} to {most}" if most > least else str(least)


def main(arguments: Sequence[str] | None = None) -> None:
    run_command(app, arguments)
