"""Ask many requests at once, try again after passing faults, and stop when nothing can succeed.

The workers are threads. They work the same under a notebook's event loop, and leave the calling thread free
to deliver replies and to take Ctrl-C.
"""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from threading import Event, Lock, Semaphore, Thread

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    stop_after_delay,
    wait_random_exponential,
)

from mgs.audit.models.faults import Busy, Fault, Filtered, Rejected, Transient
from mgs.audit.models.protocol import TEST_PROMPT, Deliver, Outcome, Reply, Request
from mgs.audit.models.throttle import Stopped, Throttle
from mgs.errors import IncompleteError, MgsError
from mgs.terminal import say

Send = Callable[[Request], Reply]
"""One attempt. It raises a `Fault` that concerns this request, or an `MgsError` that stops the run."""
Connect = Callable[[Event], AbstractContextManager[Send]]
"""Opens one worker's connection. The event is set when the run ends."""

ATTEMPTS = 20
"""If a third of all attempts fail, one request in three billion fails this often."""
FAILURES_IN_A_ROW = 5
_NOTICEABLE = 5.0
"""Seconds. A shorter pause is not worth a message."""
BACKOFF = wait_random_exponential(multiplier=0.1, max=2)


class Pool:
    """One round of requests to `name`.

    When requests keep failing, or one fails twice with no reply to any other between, `TEST_PROMPT` is sent with
    their settings. If it is answered, the prompts are at fault and the run goes on. If not, the run stops.
    """

    def __init__(self, name: str, connect: Connect, concurrency: int, cautious: bool = False) -> None:
        self._name, self._connect, self._concurrency = name, connect, concurrency
        self._throttle = Throttle(concurrency, cautious)
        self._ended = Event()
        self._testing = Lock()
        self._failures = self._replies = 0
        self._warned = False

    def answer(self, requests: Sequence[Request], deliver: Deliver, *, settle: bool = True) -> None:
        """With `settle`, one request goes alone first, so that a wrong key or setting costs one call."""
        waiting = deque(requests)
        try:
            if waiting and settle:
                self._settle(waiting, deliver)
            if self._concurrency == 1:  # A user's function may be tied to its thread.
                self._work(waiting, deliver)
            else:
                self._work_in_threads(waiting, deliver)
        finally:
            self._end()

    def _settle(self, waiting: deque[Request], deliver: Deliver) -> None:
        with self._connect(self._ended) as send:
            result = self._try(send, waiting[0], attempts=4, seconds=60)
            if isinstance(result, Fault):
                self._test(send, waiting[0])
        if not isinstance(result, Transient):
            deliver(waiting.popleft(), _as_reply(result))

    def _work(self, waiting: deque[Request], deliver: Deliver) -> None:
        with self._connect(self._ended) as send:
            while request := _take(waiting):
                result = self._try(send, request, ATTEMPTS, seconds=1200, watch=True)
                if isinstance(result, Fault):
                    with self._testing:
                        self._failures += 1
                        if self._failures >= FAILURES_IN_A_ROW:
                            self._test(send, request)
                deliver(request, _as_reply(result))

    def _work_in_threads(self, waiting: deque[Request], deliver: Deliver) -> None:
        results: SimpleQueue[tuple[Request, Reply] | BaseException] = SimpleQueue()
        # Workers must not run far ahead of the log: what waits here is lost in a crash.
        room = Semaphore(self._concurrency)

        def hand_over(request: Request, reply: Reply) -> None:
            results.put((request, reply))
            room.acquire()

        def work() -> None:
            try:
                self._work(waiting, hand_over)
            except Stopped:
                pass
            except BaseException as error:
                results.put(error)
                self._end()

        left = len(waiting)
        try:
            for _ in range(min(self._concurrency, left)):
                Thread(target=work, daemon=True).start()
            while left:
                try:
                    result = results.get(timeout=0.2)  # On Windows an endless wait is deaf to Ctrl-C.
                except Empty:
                    continue
                if isinstance(result, BaseException):
                    raise result
                deliver(*result)
                room.release()
                left -= 1
        except KeyboardInterrupt:
            self._end()
            while not results.empty():  # These are paid for.
                if isinstance(result := results.get(), tuple):
                    deliver(*result)
            raise
        finally:
            self._end()
            room.release(2 * self._concurrency)

    def _try(self, send: Send, request: Request, attempts: int, seconds: float, watch: bool = False) -> Reply | Fault:
        replies_at_fault = -1

        def attempt() -> Reply:
            with self._throttle.slot():
                return send(request)

        def before_retry(state: RetryCallState) -> None:
            nonlocal replies_at_fault, watch
            fault = state.outcome and state.outcome.exception()
            if not isinstance(fault, Busy) or (fault.wait or 0) > _NOTICEABLE:
                self._warn(fault)
            if watch and not isinstance(fault, Busy):
                with self._testing:  # While one worker tests, the others wait here and send nothing.
                    if replies_at_fault == self._replies:
                        watch = False
                        self._test(send, request, ATTEMPTS)
                    replies_at_fault = self._replies

        retrying = Retrying(
            retry=retry_if_exception_type(Transient),
            stop=stop_after_attempt(attempts) | stop_after_delay(seconds),
            wait=_backoff,
            before_sleep=before_retry,
            sleep=self._sleep,
            reraise=True,
        )
        try:
            reply = retrying(attempt)
        except Filtered as fault:
            reply = Reply(Outcome.FILTERED, detail=str(fault))
        except Fault as fault:
            return fault
        self._failures, self._replies = 0, self._replies + 1
        return reply

    def _test(self, send: Send, like: Request, attempts: int = 6) -> None:
        result = self._try(send, replace(like, prompt=TEST_PROMPT, kind="chat", earlier=()), attempts, seconds=60)
        if isinstance(result, Fault):
            self._end()
        if isinstance(result, Rejected) and not self._replies:  # After a reply, the setup is known to be right.
            raise MgsError(f"{self._name} fails on every prompt: {result}")
        if isinstance(result, Fault):
            raise IncompleteError(
                f"{self._name} is not answering ({result}). Check the server and its address, then run again."
            )

    def _warn(self, fault: object) -> None:
        if not self._warned:
            self._warned = True
            say(f"{self._name}: a request failed, and is tried again ({fault}).")

    def _sleep(self, seconds: float) -> None:
        self._ended.wait(seconds)

    def _end(self) -> None:
        self._ended.set()
        self._throttle.stop()


def _backoff(state: RetryCallState) -> float:
    """A busy server pauses every worker, in the throttle."""
    return 0.0 if state.outcome and isinstance(state.outcome.exception(), Busy) else BACKOFF(state)


def _take(waiting: deque[Request]) -> Request | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


def _as_reply(result: Reply | Fault) -> Reply:
    return result if isinstance(result, Reply) else Reply(Outcome.FAILED, detail=str(result))
