"""How long to wait for a reply."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from mgs.audit.models.protocol import Request
from mgs.errors import MgsError

LONGEST = 600.0
SHORTEST = 30.0


def chosen_timeout() -> float | None:
    if not (value := os.environ.get("MGS_TIMEOUT", "").strip()):
        return None
    if not re.fullmatch(r"\d{0,6}\.?\d{1,6}", value) or not float(value):
        raise MgsError(f"MGS_TIMEOUT is {value!r}. Give a number of seconds above 0, such as 900.")
    return float(value)


class Deadlines:
    """Twenty times the slowest reply with the same token limit, from `SHORTEST` to `LONGEST` seconds.

    So a slow server gets its time, and a lost request to a quick one does not hold a worker for ten minutes.
    A request that ran out of time gets twice as long at its next attempt.
    """

    def __init__(self) -> None:
        self._chosen = chosen_timeout()
        self._slowest: dict[int | None, float] = {}
        self._overruns = Counter[Request]()

    @contextmanager
    def timing(self, request: Request, cap: int | None) -> Iterator[float]:
        usual = max(SHORTEST, 20 * self._slowest.get(cap, LONGEST))
        seconds = self._chosen or min(usual * 2 ** self._overruns[request], LONGEST)
        start = time.monotonic()
        try:
            yield seconds
        finally:
            if (taken := time.monotonic() - start) >= seconds:
                self._overruns[request] += 1
        self._slowest[cap] = max(taken, self._slowest.get(cap, 0.0))
