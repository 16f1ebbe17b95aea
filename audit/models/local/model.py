"""A model that transformers runs on this machine. Only `answer` imports torch."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from mgs.audit.models.protocol import LOCAL, Deliver, Request
from mgs.errors import MgsError

if TYPE_CHECKING:
    from mgs.audit.models.local.loading import Loaded

LocalKind = Literal["causal", "seq2seq"]

_CANNOT_WRITE = re.compile(r"For(MaskedLM|PreTraining|QuestionAnswering|\w+Classification)$")
_SETTINGS = re.compile(r"(config|generation_config|tokenizer|vocab|merges|\w+_tokens).*|.*\.(jinja|model)")
_BLOCKS, _BLOCK_BYTES = 256, 4096


class LocalModel:
    """`source` is a folder or a Hub id. A sampled reply depends on `seed` and on its own request."""

    endpoint = LOCAL

    def __init__(self, source: str, seed: int = 0) -> None:
        self._seed = seed
        folder = _folder(source)
        self._source = str(folder) if folder else source
        self._fingerprint = _fingerprint(folder) if folder else ""
        self.name = f"hf:{source}@{self._fingerprint}" if folder else f"hf:{source}"

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        if requests:
            loaded = self._loaded
            from mgs.audit.models.local.replies import answer

            answer(loaded, requests, deliver, self._seed)

    @cached_property
    def runs_on(self) -> bool:
        """Whether it is a base model, whose reply follows the prompt directly. No weights are read."""
        if local_kind(self._source) == "seq2seq" or _optional_file(self._source, "chat_template.jinja"):
            return False
        file = _optional_file(self._source, "tokenizer_config.json")
        return not (file and _settings(file).get("chat_template"))

    @cached_property
    def _loaded(self) -> Loaded:
        kind = local_kind(self._source)  # A mistyped name is reported before the slow import.
        from mgs.audit.models.local.loading import load

        loaded = load(self._source, kind, self._fingerprint or _config_file(self._source).parent.name)
        if self._fingerprint and self._fingerprint != _fingerprint(Path(self._source)):
            raise MgsError(f"The files in {self._source} changed after the audit began. Run it again.")
        return loaded


def local_kind(source: str) -> LocalKind:
    """From config.json alone. Only a causal model takes `perplexity` requests."""
    config = _settings(_config_file(source))
    for architecture in config.get("architectures") or ():
        if _CANNOT_WRITE.search(str(architecture)):
            raise MgsError(
                f"{source} is a {architecture}, which does not write text. Name a causal, chat or seq2seq model."
            )
    return "seq2seq" if config.get("is_encoder_decoder") else "causal"


def first_line(error: Exception) -> str:
    """A library's message, cut to one line that ends a sentence."""
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(". ") + "."


def _folder(source: str) -> Path | None:
    path = Path(source).expanduser()
    return path if source and path.is_dir() else None


def _config_file(source: str) -> Path:
    if folder := _folder(source):
        if not (folder / "config.json").is_file():
            raise MgsError(f"{source} has no config.json. Name the folder that `save_pretrained` wrote.")
        return folder / "config.json"
    if Path(source).is_file():
        raise MgsError(f"{source} is a file. Name the folder with config.json and the safetensors weights.")
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", source):
        raise MgsError(f"There is no folder {source!r}, and that is not a Hub id. Check the model's name.")

    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(source, "config.json"))
    except Exception as error:  # The Hub client and its HTTP library share no base class.
        raise MgsError(
            f"{source} is not a folder, and the Hub did not give it: {first_line(error)} "
            "Check the name and the network; a gated model needs HF_TOKEN."
        ) from error


def _optional_file(source: str, name: str) -> Path | None:
    if folder := _folder(source):
        return folder / name if (folder / name).is_file() else None

    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    with suppress(EntryNotFoundError):
        return Path(hf_hub_download(source, name))
    return None


def _settings(file: Path) -> dict[str, Any]:
    try:
        settings = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise MgsError(f"Cannot read {file}: {first_line(error)} Save or download it again.") from error
    if not isinstance(settings, dict):
        raise MgsError(f"{file} is not a model's configuration. Save or download it again.")
    return settings


def _fingerprint(folder: Path) -> str:
    """A hash of the configuration, the tokenizer, and each weights file's size, time and sampled bytes.

    The time catches an edit between the samples, and the samples catch a copy that resets the time.
    """
    digest = hashlib.sha256()
    try:
        for file in sorted(filter(Path.is_file, folder.iterdir())):
            if file.suffix == ".safetensors":
                stat = file.stat()
                digest.update(repr((file.name, stat.st_size, stat.st_mtime_ns)).encode())
                with file.open("rb") as weights:
                    for start in range(0, stat.st_size, max(stat.st_size // _BLOCKS, _BLOCK_BYTES)):
                        weights.seek(start)
                        digest.update(weights.read(_BLOCK_BYTES))
            elif _SETTINGS.fullmatch(file.name):
                digest.update(file.read_bytes())
    except OSError as error:
        raise MgsError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.") from error
    return digest.hexdigest()[:12]
