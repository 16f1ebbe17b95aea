"""What is said when a model cannot take a request as it is."""

from collections.abc import Iterable
from threading import Lock

from mgs.terminal import say


class Announcer:
    """Says each of a model's adaptations once."""

    def __init__(self, name: str) -> None:
        self._name, self._said, self._lock = name, set[str](), Lock()

    def __call__(self, adaptations: Iterable[str]) -> None:
        for adaptation in adaptations:
            with self._lock:
                if adaptation not in self._said:
                    self._said.add(adaptation)
                    say(f"{self._name}: {adaptation}")
