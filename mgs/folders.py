"""Output folders: one writer at a time, and files that are whole or absent."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mgs.errors import MgsError


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Create `folder` and hold it against other runs. The hold ends with the process, however that ends."""
    lock = FileLock(folder / ".lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout as error:
        raise MgsError(f"Another run is writing to {folder}. Wait for it, or choose another --out.") from error
    except OSError as error:
        raise MgsError(f"Cannot write to {folder}: {error.strerror}. Choose another --out.") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once the block has succeeded."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def to_json(value: object, indent: int | None = None) -> str:
    """JSON of plain data, dataclasses, NumPy values and paths."""
    return json.dumps(value, indent=indent, default=_plain, allow_nan=False)


def write_json(path: Path, value: object) -> None:
    write_text(path, to_json(value, indent=1) + "\n")


def _plain(value: Any) -> object:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return str(value) if isinstance(value, Path) else value.tolist()
