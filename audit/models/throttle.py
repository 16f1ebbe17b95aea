"""How many requests may be on their way at once, and when all of them must wait."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import fmean
from threading import Condition

from mgs.audit.models.faults import Busy

_FEWEST = 2
_QUEUEING = 2.5
"""Replies that take this many times their best time have been waiting in the server's queue."""
_PROMPT = 0.5
"""Seconds. Replies as quick as this have met no queue that matters."""


class Stopped(Exception):
    """The run has ended, and nobody waits for this reply."""


class Throttle:
    """A limit of at most `ceiling`, revised after each window of about that many attempts.

    It halves when the server turns most of a window away. With `cautious` it starts low, and also halves when
    more requests only made each one slower. Otherwise it grows.
    """

    def __init__(self, ceiling: int, cautious: bool) -> None:
        self._ceiling, self._cautious = ceiling, cautious
        self.limit = min(_FEWEST, ceiling) if cautious else ceiling
        self._changed = Condition()
        self._active = 0
        self._stopped = False
        self._resume = 0.0
        self._pauses = 0
        self._was_turned_away = False
        self._best = float("inf")
        self._window_start = 0.0
        self._window: list[float | None] = []

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Wait for a turn, and learn from how the attempt ends."""
        with self._changed:
            while not self._stopped:
                pause = self._resume - time.monotonic()
                if pause <= 0 and self._active < self.limit:
                    break
                self._changed.wait(pause if pause > 0 else None)
            else:
                raise Stopped
            self._active += 1
        start = time.monotonic()
        try:
            yield
        except Busy as busy:
            with self._changed:
                self._pause(start, busy.wait)
                self._note(start, None)
            raise
        else:
            with self._changed:
                self._pauses = 0
                self._note(start, time.monotonic() - start)
        finally:
            with self._changed:
                self._active -= 1
                self._changed.notify(max(0, self.limit - self._active))

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def _pause(self, start: float, wait: float | None) -> None:
        if wait is None:
            if start < self._resume:  # Sent before the last pause, which has answered for it.
                return
            wait = min(0.1 * 2**self._pauses, 8.0)
            self._pauses = min(self._pauses + 1, 10)
        self._resume = max(self._resume, time.monotonic() + wait)

    def _note(self, start: float, seconds: float | None) -> None:
        if start < self._window_start:
            return
        self._window.append(seconds)
        if len(self._window) >= max(self.limit, 4):
            self.limit = min(self._revised(), self._ceiling)
            self._window, self._window_start = [], time.monotonic()

    def _revised(self) -> int:
        times = [seconds for seconds in self._window if seconds is not None]
        if 2 * len(times) < len(self._window):
            self._was_turned_away = True
            return max(1, self.limit // 2)
        mean = fmean(times)
        # At the lowest limit a slow reply is the work itself, so the best time is learnt anew.
        self._best = mean if self.limit <= _FEWEST else min(self._best, mean)
        if self._cautious and mean > max(_QUEUEING * self._best, _PROMPT):
            return max(_FEWEST, self.limit // 2)
        return self.limit + (1 + self.limit // 4 if self._was_turned_away else self.limit)
