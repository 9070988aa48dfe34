"""Opens users' files, compressed or not, and tells their kind from their first bytes."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import pyarrow as pa

from newstrail_core.errors import UserError

BLOCK_BYTES = 16 << 20
"""How much is parsed at a time, and so the limit on one row."""
HEAD_BYTES = 1 << 18
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}

OnBroken = Callable[[str, str], None]
"""Is given each row that cannot be read: what is wrong with it, and its text."""


@contextmanager
def open_bytes(path: Path) -> Iterator[pa.NativeFile]:
    if not path.is_file():
        raise UserError(f"{path} is not a file: check its name.")
    with pa.input_stream(path, compression=COMPRESSIONS.get(path.suffix.lower())) as stream:
        try:
            yield stream
        except OSError as error:
            raise UserError(f"{path} is damaged or cut short ({error}): fetch it again.") from None


def read_head(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(HEAD_BYTES)


def file_kind(path: Path) -> Literal["parquet", "json", "text"]:
    head = read_head(path).removeprefix(codecs.BOM_UTF8)
    if head.startswith(b"PAR1"):
        return "parquet"
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError(f"{path} is a workbook or a zip archive: save its table as CSV.")
    if b"\0" in head[:16]:
        raise not_utf8(path)
    named_json = {".json", ".jsonl", ".ndjson"} & {suffix.lower() for suffix in path.suffixes}
    return "json" if named_json or re.match(rb"\s*\[?\s*\{", head) else "text"


def not_utf8(path: Path) -> UserError:
    return UserError(f"{path} is not UTF-8 text: save it as UTF-8.")


def line_blocks(path: Path, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """The file in large pieces that each end with a whole line."""
    with open_bytes(path) as stream:
        rest = b""
        block = stream.read(size).removeprefix(codecs.BOM_UTF8)
        while block:
            end = block.rfind(b"\n") + 1 or block.rfind(b"\r") + 1
            if end:
                yield rest + memoryview(block)[:end]
                rest = b""
            rest += block[end:]
            if len(rest) > BLOCK_BYTES:
                raise UserError(f"{path} has a line of over {BLOCK_BYTES >> 20} MB: write one record a line.")
            block = stream.read(size)
        if rest:
            yield rest
