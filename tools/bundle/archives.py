"""Zip files, which jars and NuGet packages are."""

import zipfile
from collections.abc import Mapping
from pathlib import Path


def files_below(folder: Path, prefix: str = "") -> dict[str, Path]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {prefix + path.relative_to(folder).as_posix(): path for path in files}


def write_zip(output: Path, members: Mapping[str, Path | str]) -> Path:
    """A member is a file, or text."""
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, member in members.items():
            if isinstance(member, str):
                archive.writestr(name, member)
            else:  # A pack is compressed already, and a first start reads all of it.
                archive.write(member, name, zipfile.ZIP_STORED if member.suffix == ".pack" else None)
    return output
