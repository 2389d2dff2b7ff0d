"""From paths, folders and globs to open streams, through any compression and archives."""

import bz2
import glob
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import IO, Any, Literal, NamedTuple

from tagtide.errors import TagtideError

_PACKED = r"(\.(gz|bz2|xz|zst|zip|tar|tgz))*$"
# Of an X account archive's many scripts, only these hold the account's own standing posts.
_WORTH_OPENING = re.compile(
    r"(\.(csv|tsv|txt|json|jsonl|ndjson|parquet|xlsx|xls|ods|gz|bz2|xz|zst|zip|tar|tgz)"
    rf"|^(community-|note-)?tweets?(-part\d+)?\.js){_PACKED}",
    re.IGNORECASE,
)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


class File(NamedTuple):
    """`is_named` is false for a file that was only found, in a folder or an archive."""

    name: str
    stream: IO[bytes]
    kind: Literal["text", "parquet", "workbook"]
    is_named: bool

    @property
    def unpacked_name(self) -> PurePath:
        return PurePath(re.sub(_PACKED, "", PurePath(self.name).name, flags=re.IGNORECASE))


def find_files(paths: Iterable[str | Path]) -> dict[Path, bool]:
    """Every file once, in order, and whether the user named it or a pattern for it."""
    found: dict[Path, bool] = {}
    for given in paths:
        path = Path(given).expanduser()
        pattern = () if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
        if not path.exists() and not pattern:
            raise TagtideError(f"There is no file or folder {given}.")
        for match in sorted(map(Path, pattern)) or [path]:
            if match.is_dir():
                inside = (p for p in match.rglob("*") if _is_worth_opening(p.relative_to(match)))
                found |= {p: False for p in sorted(inside) if p.is_file() and p not in found}
            else:
                found[match] = True
    return found


def _is_worth_opening(path: PurePath) -> bool:
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    return not hidden and _WORTH_OPENING.search(path.name) is not None


def unpack(name: str, stream: Any, is_named: bool) -> Iterator[File]:
    """The files in a stream, told apart by their first bytes. Read each before the next."""
    head = stream.peek(512)
    if decompressor := _decompressor(head, stream):
        yield from unpack(name, io.BufferedReader(_Decompressed(name, decompressor)), is_named)
    elif head.startswith(b"PK\x03\x04"):
        yield from _unzip(name, stream, is_named)
    elif head[257:262] == b"ustar":
        yield from _untar(name, stream)
    elif head.startswith(b"\xd0\xcf\x11\xe0"):
        yield File(name, stream, "workbook", is_named)
    else:
        yield File(name, stream, "parquet" if head.startswith(b"PAR1") else "text", is_named)


def _decompressor(head: bytes, stream: IO[bytes]) -> Any:
    if head.startswith(b"\x1f\x8b"):
        return gzip.open(stream)
    if re.match(rb"BZh\d1AY&SY", head):
        return bz2.open(stream)
    if head.startswith(b"\xfd7zXZ"):
        return lzma.open(stream)
    if head.startswith(b"\x28\xb5\x2f\xfd"):
        import zstandard

        # Public dumps are packed with the largest window that the format allows.
        unpacker = zstandard.ZstdDecompressor(max_window_size=2**31)
        return unpacker.stream_reader(stream, read_across_frames=True)
    return None


class _Decompressed(io.RawIOBase):
    """Ends where a cut-off file ends, so that everything before the cut is read."""

    def __init__(self, name: str, decompressor: Any) -> None:
        self._name, self._decompressor = name, decompressor
        self.is_cut_off = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return 0 if self.is_cut_off else int(self._decompressor.readinto1(buffer))
        except EOFError:
            self.is_cut_off = True
            return 0
        except TagtideError:
            raise
        except Exception as error:  # Each library has an error of its own.
            raise _damaged(self._name, error) from None


def is_cut_off(file: File) -> bool:
    """Whether a compressed file, once read, turned out to lack its end."""
    raw = getattr(file.stream, "raw", None)
    return isinstance(raw, _Decompressed) and raw.is_cut_off


def seekable(stream: IO[bytes]) -> IO[bytes]:
    return stream if stream.seekable() else io.BytesIO(stream.read())


def _unzip(name: str, stream: IO[bytes], is_named: bool) -> Iterator[File]:
    stream = seekable(stream)
    try:
        archive = zipfile.ZipFile(stream)
        if _WORKBOOK_PARTS & set(archive.namelist()):
            stream.seek(0)
            yield File(name, stream, "workbook", is_named)
            return
        for member in sorted(archive.namelist()):
            if _is_worth_opening(PurePath(member)):
                inner = _Decompressed(name, archive.open(member))
                yield from unpack(f"{name}/{member}", io.BufferedReader(inner), False)
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise _damaged(name, error) from None


def _untar(name: str, stream: IO[bytes]) -> Iterator[File]:
    import tarfile

    try:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                if member.isfile() and _is_worth_opening(PurePath(member.name)):
                    inner = _Decompressed(name, archive.extractfile(member))
                    yield from unpack(f"{name}/{member.name}", io.BufferedReader(inner), False)
    except tarfile.TarError as error:
        raise _damaged(name, error) from None


def _damaged(name: str, error: Exception) -> TagtideError:
    return TagtideError(f"{name} cannot be unpacked ({error}). Fetch or pack it again.")
