"""From a path to its bytes, text or lines."""

import os
import re
import zlib
from collections.abc import Callable, Iterator
from compression import bz2, gzip, lzma, zstd
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

from mgs.errors import MgsError

MAX_FILE_BYTES = 64 << 20
_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": zstd.open}


def plain_name(path: Path) -> Path:
    """`logs.jsonl` for `logs.jsonl.gz`."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed if its ending says so."""
    if not path.is_file():
        raise MgsError(f"{path} is not a file. Check the path.")
    if not os.access(path, os.R_OK):
        raise MgsError(f"{path} may not be read. Check its permissions.")
    try:
        with _COMPRESSED.get(path.suffix.lower(), open)(path, "rb") as file:
            yield file
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise MgsError(f"{path} is damaged, cut off or not a {path.suffix} file: {error}. Copy it again.") from error


def read_text(path: Path) -> str:
    """A text file's content, with line ends as `\\n`."""
    if (text := whole_text(path)) is None:
        raise MgsError(f"{path} is larger than 64 MiB. Check that it is the right file.")
    return text


def whole_text(path: Path) -> str | None:
    """None for a file too large to hold."""
    from bs4 import UnicodeDammit

    with opened(path) as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        return None
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise MgsError(f"{path} is not a text file. Save it as UTF-8 text, or give it its proper ending, such as .gz.")
    return _unfenced(re.sub("\r\n?", "\n", text))


def _unfenced(text: str) -> str:
    """Without a markdown fence around all of it, as copied from a chat. The lines keep their numbers."""
    if opening := re.match(r"(\s*)(`{3,}|~{3,})[\w -]*(?=\n)", text):
        inside, _, last = text[opening.end() :].rstrip().rpartition("\n")
        if last.strip() == opening[2]:
            return f"{opening[1]}{inside}\n"
    return text


def line_source(path: Path) -> Callable[[], Iterator[str]]:
    """A way to go through a file's lines more than once. A file too large to hold is streamed, as UTF-8."""

    def stream() -> Iterator[str]:
        try:
            with opened(path) as content, TextIOWrapper(content, encoding="utf-8-sig") as file:
                yield from iter(lambda: file.readline(MAX_FILE_BYTES), "")
        except UnicodeDecodeError as error:
            raise MgsError(f"{path} is over 64 MiB and is not UTF-8. Save it as UTF-8, or as Parquet.") from error

    if (text := whole_text(path)) is None:
        return stream
    return lambda: (match[0] for match in re.finditer(r"[^\n]*\n|[^\n]+", text))
