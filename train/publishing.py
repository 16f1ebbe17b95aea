"""Uploading a detector, the dataset or a prompt library to the Hugging Face Hub."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from mgs.detector.checkpoint import FLAG_WEIGHTS, GRAPH, METRICS, SCREEN, Checkpoint
from mgs.errors import IncompleteError, MgsError
from mgs.tables import read_table
from mgs.train.cards import CARD, write_library_card

SPLIT_FILES = ("train.parquet", "validation.parquet", "test.parquet")
_MODEL_FILES = (
    *("config.json", "model*.safetensors", "model.safetensors.index.json", GRAPH, CARD, METRICS, "reliability.png"),
    *(FLAG_WEIGHTS, SCREEN),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "vocab.txt", "vocab.json", "merges.txt"),
)
"""Only these leave a model's folder, so optimizer state, logs and training rows cannot."""


@dataclass(frozen=True)
class Upload:
    kind: str
    files: dict[str, int]
    """Sizes in bytes, by name in the repository."""
    url: str = ""
    """Empty after a dry run."""


def publish(source: str | Path, repo: str, public: bool = False, dry_run: bool = False) -> Upload:
    """Upload a run folder, a folder from `mgs-train data`, or a prompt library file, in one commit.

    A new repository is private unless `public`. An existing one keeps its visibility.
    """
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repo):
        raise MgsError(f"--repo {repo} is not of the form OWNER/NAME.")
    with TemporaryDirectory() as scratch:
        kind, files = _gather(Path(source), Path(scratch))
        sizes = {path.name: path.stat().st_size for path in files}
        return Upload(kind, sizes, "" if dry_run else _upload(kind, files, repo, public))


def _gather(source: Path, scratch: Path) -> tuple[str, list[Path]]:
    if source.is_file():
        prompts = sum(1 for _ in read_table(source, {"prompt": ["prompt"]}))
        write_library_card(source.name, prompts, scratch)
        return "dataset", [source, scratch / CARD]
    if not (source / CARD).is_file():
        raise MgsError(
            f"{source} has no {CARD}. Name a finished run, a folder from `mgs-train data`, or a prompt file."
        )
    if all((source / name).is_file() for name in SPLIT_FILES) and not (source / "config.json").exists():
        return "dataset", [source / name for name in (*SPLIT_FILES, CARD)]
    checkpoint = Checkpoint.find(source)
    files = [path for pattern in _MODEL_FILES for path in sorted(source.glob(pattern))]
    if graph := checkpoint.graph():
        (scratch / GRAPH).write_bytes(graph)
        files = [*(path for path in files if path.name != GRAPH), scratch / GRAPH]
    return "model", files


def _upload(kind: str, files: list[Path], repo: str, public: bool) -> str:
    from httpx2 import HTTPError
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
    from huggingface_hub.errors import HfHubHTTPError

    token = get_token()
    if not token:
        raise MgsError("No Hugging Face token was found. Run `hf auth login`, or set HF_TOKEN to one that may write.")
    api = HfApi()
    try:
        url = api.create_repo(repo, repo_type=kind, private=not public, exist_ok=True)
        # A file of the model that was there before, such as its weights, could be loaded in place of ours.
        present = api.list_repo_files(repo) if kind == "model" else []
        stale = {name for name in present if any(PurePosixPath(name).full_match(own) for own in _MODEL_FILES)}
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationAdd(path.name, path) for path in files),
            *(CommitOperationDelete(name) for name in sorted(stale - {path.name for path in files})),
        ]
        api.create_commit(repo, operations, commit_message="Upload with mgs-train", repo_type=kind)
    except HfHubHTTPError as error:
        status, said = error.response.status_code, str(error.server_message or "").replace(token, "***")
        if status in (401, 403, 404):
            raise MgsError(f"The Hub refused ({status}). {said} Check that your token may write to {repo}.") from None
        raise IncompleteError(f"The Hub answered {status}. {said} Run the command again.") from None
    except HTTPError as error:
        raise IncompleteError(
            f"The Hub could not be reached ({type(error).__name__}). Run the command again."
        ) from None
    except ValueError as error:
        raise MgsError(f"The Hub did not accept the upload: {str(error).replace(token, '***')}") from None
    return str(url)
