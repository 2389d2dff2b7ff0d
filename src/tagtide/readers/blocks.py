"""A text file as a series of large pieces, so that memory does not grow with it."""

import codecs
from collections.abc import Iterator

from tagtide.errors import TagtideError
from tagtide.readers.unpacking import File

BLOCK_BYTES = 16 * 2**20
LONGEST_RECORD = 128 * 2**20


def read_blocks(file: File, encoding: str) -> Iterator[bytes]:
    """At least one piece of UTF-8, with every line end as `\\n`. A piece may end anywhere."""
    import pyarrow as pa

    try:
        stream = pa.transcoding_input_stream(pa.input_stream(file.stream), encoding, "utf-8")
        block = stream.read(BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
        while True:
            while block.endswith(b"\r") and (after := stream.read(1)):
                block += after
            yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
            if not (block := stream.read(BLOCK_BYTES)):
                return
    except (LookupError, UnicodeError) as error:
        raise TagtideError(
            f"{file.name} cannot be read with --encoding {encoding}: {error}."
        ) from None


def whole_lines(blocks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """Pieces that end with a line. Only the last, an unfinished line, may lack its `\\n`."""
    rest = b""
    for block in blocks:
        end = block.rfind(b"\n") + 1
        if end:
            yield rest + memoryview(block)[:end]
            rest = b""
        rest += block[end:]
        if len(rest) > LONGEST_RECORD:
            raise too_long(name)
    if rest:
        yield rest


def opening(block: bytes) -> str:
    """Enough of a file's start to tell what it is."""
    return block[: 2**17 - 1].decode(errors="replace")


def too_long(name: str) -> TagtideError:
    return TagtideError(
        f"{name} has a record of over {LONGEST_RECORD // 2**20} MB. Save it with one post a line."
    )


def not_utf8(name: str, line: int, text: bytes) -> TagtideError:
    """The error for `text`, which starts at `line`, naming the line of its first stray byte."""
    try:
        text.decode()
    except UnicodeDecodeError as error:
        line += text.count(b"\n", 0, error.start)
    return TagtideError(
        f"{name}, line {line}, is not UTF-8 text. Save the file as UTF-8, or name its encoding: "
        "--encoding cp1252 for Excel's plain CSV, --encoding utf-16 for its Unicode text."
    )
