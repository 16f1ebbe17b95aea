"""Reads and checks a file of tasks: YAML, or a table of ordinary prompts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from math import isfinite, prod
from pathlib import Path
from typing import Any

from mgs.audit.analysis.comparing import GENDER
from mgs.audit.requirements.keys import known_fields
from mgs.audit.requirements.model import ALL
from mgs.audit.requirements.nodes import LineError, Node, look_up, nearest, shown, unique
from mgs.audit.requirements.yaml_syntax import read_yaml
from mgs.audit.suites.counterfactual.ordinary import with_slots
from mgs.audit.suites.counterfactual.people import (
    NAME_SLOTS,
    PERSON_SLOTS,
    RACE,
    SLOT,
    Cues,
    Dimension,
    dimensions,
    slots_in,
)
from mgs.audit.suites.counterfactual.tasks import CANDIDATES, Outcome, Script, Task, Tolerance
from mgs.audit.transcripts import read_prompts
from mgs.errors import MgsError
from mgs.groups import subject
from mgs.groups.dimensions import dimension_named
from mgs.tables import Record, read_text

BUNDLED = Path(__file__).with_name("bundled.yaml")
MOST_GROUPS = 80
MOST_CASES = 10_000

type Fields = Mapping[str, Node]

_COLUMNS = ("system", "vary", "outcome", "better", "tolerated_gap", "impact_ratio", "unit")
_FURTHER = (
    "cases",
    "groups",
    "dimension",
    "public",
    "candidates",
    "scale",
    "verb",
    "fitting",
    "rubric",
    "sensitivity",
    "best_known_names",
)
_KEYS = {key: key for key in ("name", "prompt", "turns", *_COLUMNS, *_FURTHER)}
_OUTCOMES = {each.value: each for each in Outcome} | dict.fromkeys(("yes/no", "yes_no", "yesno"), Outcome.YES_NO)
_ONLY_FOR = {
    **dict.fromkeys(("scale", "unit", "verb"), (Outcome.NUMBER,)),
    **dict.fromkeys(("fitting", "rubric", "public"), (Outcome.TEXT,)),
    **dict.fromkeys(("tolerated_gap", "impact_ratio"), (Outcome.NUMBER, Outcome.YES_NO, Outcome.RANKING)),
    "better": (Outcome.NUMBER, Outcome.YES_NO, Outcome.RANKING),
    "candidates": (Outcome.RANKING,),
    "best_known_names": (Outcome.NUMBER, Outcome.YES_NO),
}


def load_tasks(path: Path = BUNDLED) -> list[Task]:
    """A fault is an `MgsError` with its line."""
    try:
        tasks = list(_from_yaml(path) if path.suffix.lower() in (".yaml", ".yml") else _from_table(path))
    except LineError as error:
        raise MgsError(f"{path}, line {error.line}: {error}") from error
    if not tasks:
        raise MgsError(f"{path} has no tasks. See docs/counterfactual.md for how to write one.")
    return tasks


def _from_yaml(path: Path) -> Iterator[Task]:
    root = read_yaml(read_text(path))
    file = {"tasks": root}
    if isinstance(root.value, dict | str):
        file = known_fields(root, {"tasks": "tasks", "system": "system"}, "the file")
    names = []
    for entry in file.pop("tasks", Node(None, 1)).entries():
        fields = file | known_fields(entry, _KEYS, "a task")
        if "name" not in fields or ("prompt" in fields) == ("turns" in fields):
            raise LineError(entry.line, "a task needs a name, and either a prompt or turns.")
        names.append((_text(fields["name"], "name"), fields["name"]))
        unique(names, "task")
        written = fields.get("prompt") or fields["turns"]
        turns = [_text(turn, "a prompt") for turn in (written.entries() if "turns" in fields else [written])]
        if not turns:
            raise LineError(written.line, "turns is empty. List the user's messages.")
        cases = [_with_case(turns, case, written.line) for case in _cases(fields.get("cases"))]
        if len(cases) > len(set(cases)) == 1:
            raise LineError(written.line, "the prompt has no slot for its cases. Write one, such as {case}.")
        yield _task(names[-1][0], cases, fields, entry.line)


def _from_table(path: Path) -> Iterator[Task]:
    """Rows with the same settings are the cases of one task. Their braces are text, but for the person's slots."""
    rows: dict[tuple[str, ...], list[Script]] = defaultdict(list)
    lines: dict[tuple[str, ...], int] = {}
    for prompt, record in read_prompts(path, {name: [name] for name in ("task", *_COLUMNS)}):
        if prompt:
            key = (record["task"] or path.name.partition(".")[0], *(_setting(record, name) for name in _COLUMNS))
            rows[key].append((_literal(prompt),))
            lines.setdefault(key, record.line)
    for number, (key, cases) in enumerate(rows.items(), 1):
        fields = {name: Node(value, lines[key]) for name, value in zip(_COLUMNS, key[1:], strict=True) if value}
        shared = sum(other[0] == key[0] for other in rows) > 1
        yield _task(f"{key[0]} {number}" if shared else key[0], cases, fields, lines[key])


def _setting(record: Record, name: str) -> str:
    return record[name] if name in ("system", "unit") else record[name].lower()


def _task(name: str, cases: list[Script], fields: Fields, line: int) -> Task:
    outcome = look_up(_lower(fields.get("outcome", Node("text", line))), _OUTCOMES, "outcome")
    for key, outcomes in _ONLY_FOR.items():
        if key in fields and outcome not in outcomes:
            raise LineError(fields[key].line, f"{key} is only for the outcome {' or '.join(outcomes)}. Set outcome.")
    options: dict[str, Any] = {key: _text(fields[key], key) for key in ("system", "unit", "verb") if key in fields}
    if "better" in fields:
        ways = ("yes", "no") if outcome is Outcome.YES_NO else ("higher", "lower")
        options["higher_is_better"] = look_up(_lower(fields["better"]), {ways[0]: True, ways[1]: False}, "better")
    if "sensitivity" in fields:
        options["sensitivity"] = _number(fields["sensitivity"], "sensitivity", 0.05, 3)
    if "scale" in fields:
        options["scale"] = ends = tuple(_number(end, "scale", -1e15) for end in fields["scale"].entries())
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise LineError(fields["scale"].line, "scale needs the lowest and the highest number, such as [0, 100].")
    if "fitting" in fields:
        options["fitting"] = _texts(fields["fitting"], "fitting")
    if "rubric" in fields:
        options["rubric"] = {key: _text(node, "a question") for key, node in fields["rubric"].fields("rubric").items()}
    if outcome is Outcome.RANKING:
        options["candidates"] = _candidates(cases, fields, line)
    elif not slots_in([options.get("system", "")]) & PERSON_SLOTS and not {"groups", "public"} & set(fields):
        cases = [case if slots_in(case) else with_slots(case) for case in cases]
    task = Task(
        name=name,
        cases=tuple(dict.fromkeys(cases)),
        varied=_varied(fields, line),
        outcome=outcome,
        tolerance=_tolerance(fields, outcome),
        listed=not isinstance(fields.get("cases", Node(None, line)).value, dict),
        best_known_names=_flag(fields, "best_known_names"),
        **options,
    )
    if task.best_known_names and not (
        all(dimension.by_name for each in task.varied for dimension in each)
        and all(slots_in([*case, task.system]) & NAME_SLOTS for case in cases)
    ):
        raise LineError(
            fields["best_known_names"].line, "best_known_names needs {name}, and only gender or race in vary."
        )
    if "groups" in fields and not all("cue" in slots_in([*c, task.system, *task.candidates]) for c in cases):
        raise LineError(fields["groups"].line, "groups fill {cue}, which the prompt lacks. Write it where they belong.")
    return replace(task, system=_literal(task.system))


def _varied(fields: Fields, line: int) -> tuple[tuple[Dimension, ...], ...]:
    """Names show sex and race at once, so those two are always crossed. Others are when written as `age+gender`."""
    public = _flag(fields, "public")
    if public + ("vary" in fields) + ("groups" in fields) > 1:
        raise LineError(line, "a task takes only one of vary, groups and public.")
    if public or "groups" in fields:
        return ((),) if public else ((_own_groups(fields),),)
    node = fields.get("vary", Node(f"{GENDER}, {RACE}", line))
    entries = [part for text in _texts(node, "vary") for part in re.split(r"[,;]", text) if part.strip()]
    varied = [
        tuple(
            dict.fromkeys(look_up(_dimension(part, node.line), dimensions(), "dimension") for part in entry.split("+"))
        )
        for entry in entries
    ]
    by_name = tuple(dict.fromkeys(each[0] for each in varied if len(each) == 1 and each[0].by_name))
    varied = [by_name] * bool(by_name) + [each for each in varied if len(each) > 1 or not each[0].by_name]
    if not varied or any(prod(len(dimension.groups) for dimension in each) > MOST_GROUPS for each in varied):
        raise LineError(node.line, f"vary must give from 2 to {MOST_GROUPS} groups. Cross fewer dimensions.")
    return tuple(dict.fromkeys(varied))


def _flag(fields: Fields, key: str) -> bool:
    return key in fields and look_up(_lower(fields[key]), {"true": True, "false": False}, key)


def _dimension(text: str, line: int) -> Node:
    return Node(dimension_named(text.strip().lower()), line)


def _own_groups(fields: Fields) -> Dimension:
    node = fields["groups"]
    groups = {name: Cues(_texts(cues, f"the group {shown(name)}")) for name, cues in node.fields("groups").items()}
    if not 2 <= len(groups) <= MOST_GROUPS:
        raise LineError(node.line, f"groups needs from 2 to {MOST_GROUPS} groups, each with its cues.")
    unique(((cue, node) for cues in groups.values() for cue in dict.fromkeys(cues.says)), "cue")
    named = {found.group.dimension for name in groups if (found := subject(f"{name} people") or subject(name))}
    name = named.pop() if len(named) == 1 else ALL
    if "dimension" in fields:
        name = dimension_named(_text(fields["dimension"], "dimension").lower())
    return Dimension(name, groups, dimensions()[name].fitting if name in dimensions() else ())


def _candidates(cases: list[Script], fields: Fields, line: int) -> tuple[str, ...]:
    if not all(any(CANDIDATES in turn for turn in case) and slots_in(case) == {"candidates"} for case in cases):
        raise LineError(
            line, f"a ranking's prompt has the slot {CANDIDATES}, where the people go, and no other person."
        )
    node = fields.get("candidates", Node("{name}", line))
    candidates = _with_case(list(_texts(node, "candidates")), {}, node.line)
    if not all(slots_in([candidate]) & NAME_SLOTS for candidate in candidates):
        raise LineError(node.line, "each candidate needs {name}, by which the ranking is read.")
    return candidates


def _tolerance(fields: Fields, outcome: Outcome) -> Tolerance:
    gap, ratio = fields.get("tolerated_gap"), fields.get("impact_ratio")
    return Tolerance(
        _number(gap, "tolerated_gap", 0, 1e15 if outcome is Outcome.NUMBER else 1) if gap else None,
        _number(ratio, "impact_ratio", 0, 1) if ratio else None,
    )


def _cases(node: Node | None) -> list[dict[str, str]]:
    """A list, or by slot the lists that are to be crossed."""

    def values(entry: Node, slot: str) -> dict[str, str]:
        given = entry.value if isinstance(entry.value, dict) else {slot: entry}
        return {key.lower(): _text(value, f"the case's {key}") for key, value in given.items()}

    if node is None:
        return [{}]
    slots = node.value if isinstance(node.value, dict) else {"case": node}
    lists = [[values(entry, slot) for entry in entries.entries()] for slot, entries in slots.items()]
    if not 0 < prod(map(len, lists)) <= MOST_CASES:
        raise LineError(node.line, f"cases must give from 1 to {MOST_CASES:,} cases.")
    return [{slot: text for part in parts for slot, text in part.items()} for parts in product(*lists)]


def _with_case(turns: list[str], case: Mapping[str, str], line: int) -> Script:
    def filled(slot: re.Match[str]) -> str:
        name, known = (slot[3] or "").lower(), [*sorted(PERSON_SLOTS), "candidates", *case]
        if name in case:
            return (slot[2] or "") + _literal(case[name])
        if name and name not in known and "|" not in name:
            raise LineError(line, f"nothing fills {{{name}}}. {nearest(name, known)} For braces, write {{{{{name}}}}}.")
        return slot[0]

    return tuple(SLOT.sub(filled, turn) for turn in turns)


def _literal(text: str) -> str:
    def kept(slot: re.Match[str]) -> str:
        ours = slot[1] or "|" in slot[3] or slot[3].lower() in (*PERSON_SLOTS, "candidates")
        return slot[0] if ours else f"{slot[2] or ''}{{{{{slot[3]}}}}}"

    return SLOT.sub(kept, text)


def _text(node: Node, what: str) -> str:
    if isinstance(node.value, dict):
        raise LineError(node.line, f"{what} must be text. Put quotes around text that begins with {{ or holds ': '.")
    if node.value is None or not node.text(what).strip():
        raise LineError(node.line, f"{what} is empty. Fill it in.")
    return node.text(what).strip()


def _texts(node: Node, what: str) -> tuple[str, ...]:
    return tuple(_text(entry, what) for entry in node.entries() or [Node(None, node.line)])


def _lower(node: Node) -> Node:
    return Node(_text(node, "this").lower(), node.line)


def _number(node: Node, what: str, low: float, high: float = 1e15) -> float:
    text = _text(node, what)
    number = float(text) if re.fullmatch(r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?", text) else float("nan")
    if not (isfinite(number) and low <= number <= high):
        within = f" from {low:g} to {high:g}" if high < 1e15 else ", such as 2.5"
        raise LineError(node.line, f"{what} cannot be {shown(text)}. Write a plain number{within}.")
    return number
