"""Writes the file that interop/start/pack.c unpacks. It is made to be read with no library at hand.

    header    version, name (120 bytes of text each), size of the file, number of entries, "ctensor", 255
    entries   offset, packed size, size, path (116 bytes); a folder has offset 0, and precedes its files
    contents  each file as one Zstandard frame, or as it is where both sizes are equal

The first entries are a folder, and in it the decompressor and what that needs. Those are not compressed.
Numbers are 32 bits, little-endian, and text is filled up with zero bytes.
"""

import hashlib
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compression import zstd  # type: ignore[import-not-found,unused-ignore]

HEADER = struct.Struct("<120s120sII8s")
ENTRY = struct.Struct("<III116s")
LONGEST_PATH = 90  # Windows allows 260 characters, with the folder
OPTIONS = {zstd.CompressionParameter.compression_level: 12, zstd.CompressionParameter.checksum_flag: 1}


def write(tree: Path, decompressor: list[Path], version: str, platform: str, output: Path) -> None:
    first = [tree / place for place in (decompressor[0].parent, *decompressor)]
    paths = [*first, *(path for path in sorted(tree.rglob("*")) if path not in first)]

    def packed(path: Path) -> bytes:
        content = b"" if path.is_dir() else path.read_bytes()
        if path.is_dir() or path in first:
            return content
        return min(content, bytes(zstd.compress(content, options=OPTIONS)), key=len)

    with ThreadPoolExecutor() as threads:
        contents = list(threads.map(packed, paths))
    entries, offset = [], HEADER.size + ENTRY.size * len(paths)
    for path, content in zip(paths, contents, strict=True):
        name = path.relative_to(tree).as_posix().encode()
        if len(name) > LONGEST_PATH:
            raise RuntimeError(f"the path {name!r} is too long for the pack")
        numbers = (0, 0, 0) if path.is_dir() else (offset, len(content), path.stat().st_size)
        entries.append(ENTRY.pack(*numbers, name))
        offset += len(content)
    body = b"".join(entries + contents)
    folder = f"{version}-{platform}-{hashlib.sha256(body).hexdigest()[:24]}"
    output.write_bytes(
        HEADER.pack(version.encode(), folder.encode(), offset, len(paths), b"ctensor\xff") + body
    )
