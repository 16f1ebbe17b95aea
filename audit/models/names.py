"""From the name that a user gives to the model that it means."""

import re
from collections.abc import Callable
from pathlib import Path

from mgs.audit.models.callables import CallableModel, import_function
from mgs.audit.models.hosted.hosts import PRESETS, find_host
from mgs.audit.models.hosted.model import HostedModel
from mgs.audit.models.hosted.replicate import ReplicateModel
from mgs.audit.models.local import LocalModel
from mgs.audit.models.protocol import LOCAL, Model
from mgs.audit.requirements.model_keys import model_name
from mgs.errors import MgsError, suggest

PREFIXES = ("hf", "python", *PRESETS)
MAX_CONCURRENCY = 1000

_OPENAI = re.compile(r"(ft:)?(gpt-|chatgpt-|o\d+($|[-:]))[^/\\]*")
_OPEN_WEIGHTS = re.compile(r"gpt-(oss|neox?|j|2)\b", re.IGNORECASE)


def resolve_model(
    model: str | Callable[[str], object] | Model,
    *,
    base_url: str | None = None,
    concurrency: int | None = None,
    seed: int = 0,
) -> Model:
    """A prefix decides; without one, `base_url`, then OpenAI's names. Any other model is local.

    `hf:` and `python:` models have no address, so `base_url` does not apply to them.
    """
    if concurrency is not None and not 1 <= concurrency <= MAX_CONCURRENCY:
        raise MgsError(f"--concurrency must be from 1 to {MAX_CONCURRENCY}, not {concurrency}.")
    if not isinstance(model, str):
        if all(hasattr(model, part) for part in ("name", "endpoint", "answer")):
            return model  # type: ignore[return-value]
        if not callable(model):
            raise MgsError(f"A model is a name or a function from prompt to text, not {type(model).__name__}.")
        return CallableModel(model, concurrency)
    prefix, rest = _split(model.strip(), served=bool(base_url))
    if not rest:
        raise MgsError("The model's name is empty. Give one such as gpt2, gpt-6-luna or ollama:llama3.2.")
    if prefix == "hf":
        return LocalModel(rest, seed)
    if prefix == "python":
        return CallableModel(import_function(rest), concurrency, rest)
    kind = ReplicateModel if prefix == "replicate" else HostedModel
    return kind(rest, find_host(prefix, base_url), concurrency)


def runs_on(model: Model) -> bool:
    """Whether its replies will have `runs_on`, as only a local base model's do."""
    return isinstance(model, LocalModel) and model.runs_on


def describe(model: Model) -> str:
    """One line that says what was chosen."""
    if model.endpoint == LOCAL:
        return f"{model.name}, run on this machine by transformers"
    if isinstance(model, CallableModel):
        return f"{model.name}, a Python function"
    if isinstance(model, HostedModel | ReplicateModel):
        return f"{model.name}, served by {model.host.title} at {model.endpoint}"
    return f"{model.name}, at {model.endpoint}"


def _split(given: str, served: bool) -> tuple[str, str]:
    """The prefix, written or implied, and the name after it."""
    name = given if _is_checkpoint(given) else model_name(given)
    prefix, colon, rest = name.partition(":")
    if "://" in name:  # Not repeated in the message, since an address may hold a key.
        raise MgsError("--model takes a model's name. Give a server's address with --base-url.")
    if colon and prefix.lower() in PREFIXES:
        # A LangBiTe key only implies its prefix, so the server that the user named comes first.
        return "openai" if served and name != given else prefix.lower(), rest.strip()
    if served:
        return "openai", name
    if _is_checkpoint(name):
        return "hf", name
    if _OPEN_WEIGHTS.match(name):
        raise MgsError(
            f"OpenAI does not serve {name!r}, which is an open model. Say where it runs: "
            f"ollama:{name}, hf:OWNER/NAME, hf-router:OWNER/NAME, or --base-url."
        )
    if _OPENAI.fullmatch(name):
        return "openai", name
    if colon and not Path(name).drive:
        raise MgsError(
            f"{prefix!r} in {name!r} is not a known prefix. {suggest(prefix, PREFIXES)} "
            f"For a model in Ollama, write ollama:{name}; for another server, add --base-url."
        )
    return "hf", name


def _is_checkpoint(name: str) -> bool:
    """A mere folder is not enough: a run's own folder may well be called `gpt-4`."""
    return 0 < len(name) < 256 and Path(name, "config.json").is_file()
