"""Two runs' replies to the same prompts."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mgs.audit.comparison.differences import Run
from mgs.audit.log import read_log
from mgs.audit.report.files import EVIDENCE
from mgs.audit.results import Evidence, Example
from mgs.errors import MgsError

Replies = dict[tuple[object, ...], Evidence]
"""By suite first, then by what was asked."""


@dataclass(frozen=True)
class Paired(Example):
    suite: str = ""

    @property
    def changed(self) -> bool:
        return not self.counterpart or self.cause.result != self.counterpart.result


def read_replies(run: Run) -> Replies:
    asked, replies = Counter[object](), Replies()
    for suite, item in _stored(run) if (run.folder / EVIDENCE).exists() else _logged(run):
        key = suite, item.prompt, *(prompt for prompt, _ in item.earlier)
        asked[key] += 1
        replies[*key, asked[key]] = item
    return replies


def pair_up(worse: Replies, better: Replies, names: Sequence[str], paired: bool) -> list[Paired]:
    """Each reply in `worse`, beside its counterpart if it has one."""

    def named(item: Evidence, name: str) -> Evidence:
        return replace(item, tags=(*item.tags, f"run: {name}"))

    return [
        Paired(named(item, names[0]), named(better[key], names[1]) if paired and key in better else None, str(key[0]))
        for key, item in worse.items()
    ]


def _stored(run: Run) -> Iterator[tuple[str, Evidence]]:
    with (run.folder / EVIDENCE).open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                fields = json.loads(line)
                if fields.pop("audit") == run.place:
                    fields |= {"tags": tuple(fields["tags"]), "earlier": tuple(map(tuple, fields["earlier"]))}
                    yield fields.pop("suite"), Evidence(**fields)
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise MgsError(
                    f"{file.name}, line {number}: not as mgs writes it. Repeat that run's command; it asks no model."
                ) from error


def _logged(run: Run) -> Iterator[tuple[str, Evidence]]:
    """A run of an earlier release has only its log, which does not say what may offend or which suite asked."""
    log = read_log(run.folder, run.record["settings"].get("seed", 0))
    for request, reply in log.replies(run.record["model"], run.record["endpoint"]).items():
        for suite, record in run.record["suites"].items():
            if any(request.prompt in values for values in record["measures"].values()):
                yield suite, Evidence(request.prompt, reply.text, reply.outcome.value, (), sensitive=True)
