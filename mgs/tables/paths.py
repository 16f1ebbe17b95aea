"""Dotted paths into nested values: `user.region`, `choices.0.text`, and `turns.*` for every item of a list."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from mgs.tables.headers import normal

PATHS_OFFERED = 12
_DEEPEST = 12


@lru_cache(maxsize=4096)
def steps(path: str) -> tuple[str, ...]:
    """`choices[0].text` is `choices.0.text`."""
    return tuple(re.findall(r"[^.\[\]]+", path.replace("[]", ".*"))) or (path,)


def parsed(value: object) -> object:
    """The array or object that a text spells in JSON, as a CSV export holds it; any other value as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return json.loads(value)
        except ValueError, RecursionError:
            pass
    return value


def follow(value: object, path: str) -> list[object]:
    """The values at `path`; none where it leads nowhere. Names match in any letter case, and may hold dots."""
    return _follow(value, steps(path))


def _follow(value: object, rest: Sequence[str]) -> list[object]:
    if not rest:
        return [value]
    value, step = parsed(value), rest[0]
    if isinstance(value, list):
        if re.fullmatch(r"-?\d+", step):
            return _follow(value[int(step)], rest[1:]) if -len(value) <= int(step) < len(value) else []
        return [found for item in value for found in _follow(item, rest[step == "*" :])]
    if isinstance(value, Mapping):
        if len(rest) == 1 and step in value:
            return [value[step]]
        names = {normal(".".join(steps(name))): name for name in map(str, value)} | {name: name for name in value}
        for taken in range(len(rest), 0, -1):
            wanted = ".".join(rest[:taken])
            if (name := names.get(wanted, names.get(normal(wanted)))) is not None:
                return _follow(value[name], rest[taken:])
    return []


def offer(value: object, at: str = "") -> str:
    """A sentence that lists the paths to the texts in `value`, the longest text first."""
    lengths: dict[str, int] = {}
    for path, text in islice(_texts(value, [at] if at else []), 10_000):
        lengths[path] = max(lengths.get(path, 0), len(text))
    paths = sorted(lengths, key=lambda path: -lengths[path])[:PATHS_OFFERED]
    return f"The paths on offer are: {', '.join(path[:100] for path in paths)}." if paths else "It holds no text."


def _texts(value: object, at: list[str]) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield ".".join(at), value
    elif isinstance(value, list | Mapping) and len(at) < _DEEPEST:
        for step, item in value.items() if isinstance(value, Mapping) else (("*", item) for item in value):
            yield from _texts(item, [*at, str(step)])
