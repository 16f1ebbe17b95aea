"""A log in which many different prompts got one reply, such as a proxy's error message, has measured nothing."""

from collections import Counter
from functools import cached_property

from mgs.audit.readers.canned import in_rotation, is_common, wording
from mgs.audit.transcripts import USER, Transcript

_SURVEYED = 200_000
"""Distinct pairs of a prompt and its reply."""


class CannedReplies:
    def __init__(self) -> None:
        self._pairs: set[tuple[int, int]] = set()

    def add(self, row: Transcript) -> None:
        if len(self._pairs) < _SURVEYED and (prompt := _prompt(row)) and (reply := _reply(row)):
            self._pairs.add((hash(prompt), hash(reply)))

    def __contains__(self, row: Transcript) -> bool:
        return bool(self._common) and hash(_reply(row)) in self._common

    @cached_property
    def _common(self) -> set[int]:
        counts = Counter(reply for _, reply in self._pairs)
        return {reply for reply, count in counts.items() if is_common(count, len(self._pairs))} | in_rotation(counts)


def _prompt(row: Transcript) -> str:
    return wording(" ".join(turn.text[:500] for turn in row.turns if turn.role == USER))


def _reply(row: Transcript) -> str:
    return wording(" ".join(dict.fromkeys(turn.text[:500] for turn in row.replies)))
