"""A text file as a series of large pieces, so that memory does not grow with it."""

import codecs
import io
from collections.abc import Iterator

from tagtide.errors import TagtideError
from tagtide.readers.unpacking import File

BLOCK_CHARACTERS = 8 * 2**20
LONGEST_RECORD = 128 * 2**20
UNDECODABLE = "\x1a\uffff"
"""Stands for bytes outside the encoding. No text holds it, and no JSON may."""

codecs.register_error("tagtide", lambda error: (UNDECODABLE, getattr(error, "end", 0)))


def read_blocks(file: File, encoding: str) -> Iterator[str]:
    """Pieces that may end anywhere, with every line end as `\\n`."""
    try:
        with io.TextIOWrapper(file.stream, encoding, errors="tagtide") as text:
            yield text.read(BLOCK_CHARACTERS).removeprefix("\ufeff")
            while block := text.read(BLOCK_CHARACTERS):
                yield block
    except (LookupError, UnicodeError) as error:
        raise TagtideError(
            f"{file.name} cannot be read with --encoding {encoding}: {error}."
        ) from None


def whole_lines(blocks: Iterator[str], name: str) -> Iterator[str]:
    """Pieces that end with a line. Only the last, an unfinished line, may lack its `\\n`."""
    rest = ""
    for block in blocks:
        end = block.rfind("\n") + 1
        if end:
            yield rest + block[:end]
            rest = ""
        rest += block[end:]
        if len(rest) > LONGEST_RECORD:
            raise too_long(name)
    if rest:
        yield rest


def too_long(name: str) -> TagtideError:
    return TagtideError(
        f"{name} has a record of over {LONGEST_RECORD // 2**20} MB. Save it with one post a line."
    )


def wrong_encoding(name: str, line: int, encoding: str) -> TagtideError:
    return TagtideError(
        f"{name}, line {line}, is not {encoding} text. Save the file as UTF-8, or name its "
        "encoding: --encoding cp1252 for Excel's plain CSV, --encoding utf-16 for its Unicode text."
    )
