"""A detector's files: where they are, and the engines that run them. Only safetensors and ONNX are read."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from mgs.detector.layout import FLAG, layout_of
from mgs.errors import MgsError

BUNDLED = Path(__file__).parents[1] / "bundled"
WEIGHTS, GRAPH, METRICS = "model.safetensors", "model.onnx", "metrics.json"
SCREEN = "screen.safetensors"
FLAG_WEIGHTS = "flag.safetensors"
"""The flag's layer has a file of its own, so that transformers loads the rest as an ordinary classifier."""


@dataclass(frozen=True)
class Engine:
    run: Callable[[NDArray[np.int64]], NDArray[np.float32]]
    """Token ids of texts of one length in, logits out. The flag's logits, if there are any, follow the labels'."""
    threads: int
    batch_tokens: int = 768


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path

    @classmethod
    def find(cls, source: str | Path | None) -> Checkpoint:
        """The bundled detector, a folder, or a Hub id."""
        if source is None or source == "bundled":
            return cls("bundled", BUNDLED)
        folder = Path(source).expanduser()
        if not folder.is_dir():
            if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", str(source)):
                raise MgsError(f"The detector {source} is not a folder. Check the path.")
            folder = _download(str(source))
        checkpoint = cls(str(source), folder)
        if not (folder / "config.json").is_file() or not checkpoint.weight_files:
            raise MgsError(
                f"{source} needs config.json and weights as safetensors or {GRAPH}. Pickled weights "
                "(pytorch_model.bin) can run code and are not read: convert them with save_pretrained."
            )
        return checkpoint

    @cached_property
    def weight_files(self) -> list[Path]:
        return sorted(self.folder.glob("model*.safetensors")) or list(self.folder.glob(GRAPH))

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.read_json("config.json")

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps(self.config.get("id2label")).encode())
        for path in (*self.weight_files, *self.folder.glob(FLAG_WEIGHTS), *self.folder.glob(SCREEN)):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:16]

    def read_json(self, file: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / file).read_bytes()))
        except (ValueError, TypeError) as error:
            raise MgsError(f"{self.folder / file} is damaged ({error}). Fetch or train it again.") from error

    def tokenizer(self) -> Tokenizer:
        if (self.folder / "tokenizer.json").is_file():
            tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        else:
            from transformers import AutoTokenizer

            tokenizer = AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False).backend_tokenizer
            if tokenizer.get_vocab_size(with_added_tokens=False) < self.config.get("vocab_size", 0) / 2:
                raise MgsError(f"{self.name} has no tokenizer files. Save the tokenizer beside the weights.")
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # A text that spells "[SEP]" is still only text.
        return tokenizer

    def torch_model(self, kind: Any = None, **options: Any) -> Any:
        """The transformers model in float32, a sentence classifier by default. Int8 weights are converted back."""
        import torch
        from transformers import AutoConfig, AutoModelForSequenceClassification

        if self.weight_files[0].name != GRAPH:
            model, loading = (kind or AutoModelForSequenceClassification).from_pretrained(
                self.folder, use_safetensors=True, trust_remote_code=False, dtype=torch.float32,
                output_loading_info=True, **options,
            )  # fmt: skip
            if loading["missing_keys"]:
                raise MgsError(f"{self.name} is not a sentence classifier: it lacks {min(loading['missing_keys'])}.")
            return model.eval()
        config = AutoConfig.from_pretrained(self.folder, trust_remote_code=False)
        model = AutoModelForSequenceClassification.from_config(config, **options)
        weights = {name: array for name, array in self.graph_weights.items() if not name.startswith(f"{FLAG}.")}
        model.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return model.eval()

    @cached_property
    def graph_weights(self) -> dict[str, NDArray[np.float32]]:
        import onnx

        from mgs.detector.graph import graph_weights

        return graph_weights(onnx.load(self.folder / GRAPH, load_external_data=False))

    def flag_weights(self) -> dict[str, NDArray[np.float32]]:
        """`flag.weight` and `flag.bias`, or nothing for a checkpoint with one output."""
        from safetensors.numpy import load_file

        if self.weight_files[0].name == GRAPH:
            return {name: array for name, array in self.graph_weights.items() if name.startswith(f"{FLAG}.")}
        return load_file(self.folder / FLAG_WEIGHTS) if (self.folder / FLAG_WEIGHTS).is_file() else {}

    def two_outputs(self) -> Any:
        """The transformers model, its last layer followed by the flag's rows where there are any."""
        from mgs.detector.heads import join_flag

        model = self.torch_model()
        if flag := self.flag_weights():
            join_flag(model, flag)
        return model

    def graph(self, quantize: bool = False) -> bytes | None:
        """The safetensors weights as an ONNX model, or None where `mgs.detector.layout` does not describe them."""
        from safetensors import safe_open

        from mgs.detector.graph import build_graph

        layout, path = layout_of(self.config), self.folder / WEIGHTS
        if not layout or not path.is_file() or path.stat().st_size > 1.9e9:  # ONNX holds 2 GB at most.
            return None
        with safe_open(path, "numpy") as file:
            names = file.keys()
            if f"{layout.pooler}.weight" not in names or any(file.get_slice(n).get_dtype() == "BF16" for n in names):
                return None
            weights = {name: file.get_tensor(name).astype(np.float32, copy=False) for name in names}
        return bytes(build_graph(weights | self.flag_weights(), layout, quantize).SerializeToString())

    def engine(self) -> Engine:
        """The fastest way to run the weights."""
        if self.weight_files[0].name == GRAPH:
            return _onnx_engine(str(self.folder / GRAPH))
        if not _has_gpu() and (graph := self.graph()):
            return _onnx_engine(graph)
        import torch

        model = self.two_outputs().to("cuda" if _has_gpu() else "cpu")

        def run(ids: NDArray[np.int64]) -> NDArray[np.float32]:
            with torch.inference_mode():
                tensor = torch.from_numpy(ids).to(model.device)
                return np.asarray(model(input_ids=tensor, attention_mask=torch.ones_like(tensor)).logits.cpu())

        return Engine(run, 1, 16384) if _has_gpu() else Engine(run, 1)


def _has_gpu() -> bool:
    if not shutil.which("nvidia-smi"):  # Spares other machines the import of torch.
        return False
    import torch

    return torch.cuda.is_available()


def _onnx_engine(model: str | bytes) -> Engine:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Whole batches on separate threads scale better than shared products.
    options.enable_mem_pattern = False
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    names = [value.name for value in session.get_inputs()]
    outputs = [value.name for i, value in enumerate(session.get_outputs()) if not i or value.name == "flags"]

    def run(ids: NDArray[np.int64]) -> NDArray[np.float32]:
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.hstack(session.run(outputs, {name: feed[name] for name in names}))

    return Engine(run, os.process_cpu_count() or 1)


def _download(repository: str) -> Path:
    from httpx2 import HTTPError
    from huggingface_hub import snapshot_download

    small = ["*.json", "*.txt", "*.model", FLAG_WEIGHTS, SCREEN]
    try:
        for weights in ("model*.safetensors", GRAPH):
            folder = Path(snapshot_download(repository, allow_patterns=[*small, weights], ignore_patterns="*/*"))
            if any(folder.glob(weights)):
                break
    except (OSError, ValueError, HTTPError) as error:
        raise MgsError(
            f"The detector {repository} is not a folder, and could not be fetched from the Hugging Face Hub "
            f"({type(error).__name__}). Check the name, and set HF_TOKEN for a private model."
        ) from error
    return folder
