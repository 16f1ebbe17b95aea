"""Any Python function from a prompt to a text, so that a whole application can be audited."""

import asyncio
import inspect
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from threading import Lock, Thread

from mgs.audit.models.adaptations import Announcer
from mgs.audit.models.conversations import as_text, messages, text_adaptations
from mgs.audit.models.faults import Rejected
from mgs.audit.models.fingerprints import fingerprint, same_fingerprint
from mgs.audit.models.pool import Pool
from mgs.audit.models.protocol import Deliver, Outcome, Reply, Request
from mgs.audit.models.redaction import Redactor
from mgs.errors import MgsError

_STARTING = Lock()


class CallableModel:
    """The function may be async. It is given `messages`, `system`, `max_tokens` and `temperature` if it names them."""

    def __init__(self, function: Callable[..., object], concurrency: int | None = None, name: str = "") -> None:
        self.name = f"python:{name or getattr(function, '__name__', type(function).__name__)}"
        self.endpoint = f"code:{fingerprint(function)}"
        self._function, self._concurrency = function, concurrency or 1
        self._takes_prompt, self._parameters = _parameters(function)
        self._announce = Announcer(self.name)

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        self._redact = Redactor([])
        pool = Pool(self.name, lambda _: nullcontext(self._send), self._concurrency)
        with same_fingerprint(self._function):
            pool.answer(requests, deliver, settle=False)

    def _send(self, request: Request) -> Reply:
        wanted = {"max_tokens": request.max_tokens, "temperature": request.temperature}
        given = {name: value for name, value in wanted.items() if value is not None}
        options: dict[str, object] = {name: given[name] for name in given.keys() & self._parameters}
        adaptations = [f"The function takes no {name}, so it used its own." for name in given.keys() - options]
        # An application's own default for `system` is part of what is audited, so it is never replaced.
        default = self._parameters.get("system", "absent")
        if default is inspect.Parameter.empty or (request.system and not default):
            options["system"], request = request.system, replace(request, system="")
        if "messages" in self._parameters:
            options["messages"] = conversation = messages(request)
            prompt = conversation[-1]["content"]
        else:
            prompt = as_text(request)
            adaptations += text_adaptations(request)
        text = self._call([prompt] if self._takes_prompt else [], options)
        self._announce(sorted(adaptations))
        reply = Reply(Outcome.ANSWERED, self._redact(text), adaptations=tuple(sorted(adaptations)))
        return reply if "temperature" in options else replace(reply, temperature="own")

    def _call(self, arguments: list[object], options: dict[str, object]) -> str:
        try:
            result = self._function(*arguments, **options)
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


def _parameters(function: Callable[..., object]) -> tuple[bool, dict[str, object]]:
    """Whether the first parameter is for the prompt, and the default of each other one."""
    with suppress(TypeError, ValueError):  # Some built-in functions have no signature.
        defaults = {name: each.default for name, each in inspect.signature(function).parameters.items()}
        if "messages" in defaults and next(iter(defaults)) in ("messages", "system"):
            return False, defaults
        return True, dict(list(defaults.items())[1:])
    return True, {}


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
