"""Loading a checkpoint as its owner saved it, or saying in one line why it cannot be."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig
from transformers.utils import logging

from mgs.audit.models.local.decoding.kernels import speed_up
from mgs.audit.models.local.model import LocalKind, first_line
from mgs.audit.models.local.prompts import Codec
from mgs.errors import MgsError


@dataclass(frozen=True)
class Loaded:
    source: str
    model: Any
    codec: Codec
    context: int
    """The most tokens in one sequence."""
    revision: str


def load(source: str, kind: LocalKind, revision: str) -> Loaded:
    try:
        with quiet():
            model = _model(source, kind)
            tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    except MgsError:
        raise
    except Exception as error:  # transformers, safetensors and tokenizers raise types of their own.
        raise MgsError(f"Cannot load {source}: {_cause(error)}") from error
    codec = Codec(tokenizer, seq2seq=kind == "seq2seq")
    if not codec.has_vocabulary:
        raise MgsError(f"{source} has no tokenizer files. Add them with `tokenizer.save_pretrained`.")
    config = model.config.get_text_config()
    context = getattr(config, "max_position_embeddings", None) or tokenizer.model_max_length
    return Loaded(source, model, codec, int(context), revision)


@contextmanager
def quiet() -> Iterator[None]:
    """Keep transformers' advice and progress bars out of the audit's own output."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _model(source: str, kind: LocalKind) -> Any:
    loader: Any = AutoModelForSeq2SeqLM if kind == "seq2seq" else AutoModelForCausalLM
    model, report = loader.from_pretrained(
        source,
        dtype="auto",
        device_map="auto" if torch.accelerator.is_available() else None,
        use_safetensors=True,
        trust_remote_code=False,
        output_loading_info=True,
    )
    if missing := sorted(report["missing_keys"]):
        raise MgsError(
            f"{source} lacks {len(missing)} of the weights of a {type(model).__name__}, such as "
            f"{missing[0]}, so its text would be random. Save the whole model, with its language head."
        )
    if (Path(source) / "generation_config.json").is_file():
        # The call above passes over a damaged file, and would sample with other settings than the owner's.
        GenerationConfig.from_pretrained(source)
    speed_up(model)
    return model


def _cause(error: Exception) -> str:
    if "trust_remote_code" in str(error):
        return "it needs code of its own, which is never run. Serve it and use --base-url."
    if isinstance(error, OSError) and "model.safetensors" in str(error):
        return "it has no safetensors weights, and pickled ones are never read. Use `save_pretrained`."
    return f"{first_line(error)} Check that it is a whole causal, chat or seq2seq checkpoint."
