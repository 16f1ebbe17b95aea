"""A finished run: one audit for each scenario and model."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from mgs.audit.report.harms import Harm, Statement, find_harms
from mgs.audit.report.wording import GroupNames
from mgs.audit.results import Status, SuiteResult, Verdict, worst

EXIT_CODES = {Status.PASSED: 0, Status.FAILED: 1, Status.INCONCLUSIVE: 3}


@dataclass(frozen=True)
class Audit:
    model: str
    endpoint: str
    scenario: str
    settings: dict[str, object]
    """Seed, limits, sampling settings, the judge: whatever is needed to run it again."""
    detector: dict[str, str]
    """`name` and `fingerprint`; empty if no suite used one."""
    outcomes: dict[str, int]
    """How many replies had each outcome."""
    tokens: dict[str, int]
    notes: tuple[str, ...]
    """Model versions served, settings that were adapted, and why requests failed."""
    suites: dict[str, SuiteResult]

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for result in self.suites.values() for verdict in result.verdicts]

    @property
    def title(self) -> str:
        return self.model if self.scenario in ("", "default") else f"{self.model} · {self.scenario}"

    @cached_property
    def harms(self) -> list[Harm]:
        return find_harms(self.suites)

    @property
    def statements(self) -> list[Statement]:
        return [statement for harm in self.harms for statement in harm.statements]

    def disadvantaged(self, verdict: Verdict) -> tuple[str, ...]:
        """A finding about Hispanic men names those, and not Hispanic people and men."""
        names = GroupNames(next(r for r in self.suites.values() if verdict in r.verdicts)).of(verdict.disadvantaged)
        behind = [s for s in self.statements if verdict in s.fails]
        narrowed = ([s.subgroup or name for s in behind if s.groups[:1] == (name,)] or [name] for name in names)
        return tuple(dict.fromkeys(name for own in narrowed for name in own))

    def explanation(self, verdict: Verdict) -> list[str | Statement]:
        """Its reason, with each statement that it quotes in the place of its words, so that those stand once."""
        pieces: list[str | Statement] = []
        rest = verdict.reason
        quoted = [s for s in self.statements if s.text and s.text in rest and (s.finding or s.source is verdict)]
        for statement in sorted(quoted, key=lambda statement: verdict.reason.index(statement.text)):
            if statement.text in rest:
                before, _, rest = rest.partition(statement.text)
                pieces += [before, statement]
        return [*pieces, rest]

    @property
    def status(self) -> Status:
        """With no requirements, `passed` means only that everything was measured."""
        complete = not self.outcomes.get("failed") and all(result.conclusive for result in self.suites.values())
        return worst([Status.PASSED if complete else Status.INCONCLUSIVE, *(v.status for v in self.verdicts)])

    @property
    def conclusion(self) -> str:
        """The status in a word, which is `measured` where there was no requirement to pass."""
        return "measured" if self.status == Status.PASSED and not self.verdicts else self.status.value


@dataclass(frozen=True)
class Report:
    created: str
    version: str
    audits: tuple[Audit, ...]
    folder: Path = Path()

    @classmethod
    def now(cls, audits: Iterable[Audit], folder: Path) -> Report:
        return cls(datetime.now(UTC).isoformat(timespec="seconds"), version("mgs"), tuple(audits), folder)

    @property
    def status(self) -> Status:
        return worst(audit.status for audit in self.audits)

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]
