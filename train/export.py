"""A checkpoint as one ONNX file with its tokenizer: the form that is bundled, and published beside the weights."""

import shutil
from pathlib import Path

from mgs.detector.checkpoint import GRAPH, Checkpoint
from mgs.terminal import say

COMPACT = "compact"


def export_compact(source: Path, out: Path) -> Path | None:
    """Write the int8 detector, a quarter of the size and about twice as fast, as a folder that loads."""
    checkpoint = Checkpoint.find(source)
    graph = checkpoint.graph(quantize=True)
    if graph is None:
        say("No int8 copy is made: that needs a BERT, RoBERTa or DistilBERT classifier.")
        return None
    out.mkdir(parents=True, exist_ok=True)
    (out / GRAPH).write_bytes(graph)
    checkpoint.tokenizer().save(str(out / "tokenizer.json"), pretty=False)
    for name in ("config.json", "tokenizer_config.json"):
        shutil.copyfile(checkpoint.folder / name, out / name)
    return out
