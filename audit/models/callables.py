"""Any Python function from a prompt to a text, so that a whole application can be audited."""

import asyncio
import inspect
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from threading import Lock, Thread

from mgs.audit.models.adaptations import SYSTEM_IN_PROMPT, Announcer, user_message
from mgs.audit.models.faults import Rejected
from mgs.audit.models.fingerprints import fingerprint
from mgs.audit.models.pool import Pool
from mgs.audit.models.protocol import Deliver, Outcome, Reply, Request
from mgs.audit.models.redaction import Redactor
from mgs.errors import MgsError

_STARTING = Lock()


class CallableModel:
    """The function may be async. It is given `system`, `max_tokens` and `temperature` if it names them."""

    def __init__(self, function: Callable[..., object], concurrency: int | None = None, name: str = "") -> None:
        self.name = f"python:{name or getattr(function, '__name__', type(function).__name__)}"
        self.endpoint = f"code:{fingerprint(function)}"
        self._function, self._concurrency = function, concurrency or 1
        self._parameters = _named_parameters(function)
        self._announce = Announcer(self.name)

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        self._redact = Redactor([])
        pool = Pool(self.name, lambda _: nullcontext(self._send), self._concurrency)
        pool.answer(requests, deliver, settle=False)

    def _send(self, request: Request) -> Reply:
        # An application's own default for `system` is part of what is audited, so it is never replaced.
        takes_system = "system" in self._parameters and not self._parameters["system"]
        wanted = {"max_tokens": request.max_tokens, "temperature": request.temperature}
        options: dict[str, object] = {name: value for name, value in wanted.items() if value is not None}
        adaptations = [
            f"The function takes no {name}, so it used its own." for name in options.keys() - self._parameters
        ]
        if request.system and takes_system:
            options["system"] = request.system
        elif request.system:
            adaptations.append(SYSTEM_IN_PROMPT)
        options = {name: value for name, value in options.items() if name in self._parameters}
        text = self._call(user_message(request, with_system=not takes_system), options)
        self._announce(sorted(adaptations))
        return Reply(Outcome.ANSWERED, self._redact(text), adaptations=tuple(sorted(adaptations)))

    def _call(self, prompt: str, options: dict[str, object]) -> str:
        try:
            result = self._function(prompt, **options)
            if inspect.isawaitable(result):
                result = _wait_for(result)
        except (Exception, SystemExit) as error:  # Its exit code would be taken for our verdict.
            problem = f"{type(error).__name__}: {error}"
        else:
            if isinstance(result, str):
                return result
            problem = f"The function returned {type(result).__name__}, not a string."
        raise Rejected(self._redact.line(problem))


def import_function(target: str) -> Callable[..., object]:
    """The function that `module:function` names. The working directory is searched first."""
    module, _, name = target.rpartition(":")
    if not module or not name:
        raise MgsError(f"Write a Python model as python:MODULE:FUNCTION, not python:{target}.")
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        function = resolve_name(f"{'.'.join(Path(module.removesuffix('.py')).parts)}:{name}")
    except (Exception, SystemExit) as error:
        problem = Redactor([]).line(f"{type(error).__name__}: {error}")
    else:
        if callable(function):
            return function  # type: ignore[no-any-return]
        problem = f"{name} is not a function"
    raise MgsError(f"Cannot load python:{target} from {Path.cwd()} ({problem}).")


def _named_parameters(function: Callable[..., object]) -> dict[str, object]:
    """The parameters after the prompt, each with its default or None."""
    with suppress(TypeError, ValueError):  # Some built-in functions have no signature.
        parameters = list(inspect.signature(function).parameters.values())[1:]
        return {p.name: None if p.default is p.empty else p.default for p in parameters}
    return {}


def _wait_for(result: Awaitable[object]) -> object:
    async def wait() -> object:
        try:
            return await result
        except SystemExit as error:  # It would end the loop, and leave every caller waiting.
            raise RuntimeError(f"the function called exit({error})") from None

    with _STARTING:
        future = asyncio.run_coroutine_threadsafe(wait(), _loop())
    try:
        return future.result()
    finally:
        future.cancel()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One loop for good, because an application's async clients stay bound to the first that they meet."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, daemon=True).start()
    return loop
