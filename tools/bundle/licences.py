"""Gathers the licence of all that the runtime carries."""

import json
import shutil
from importlib import metadata
from pathlib import Path

from .parts import Parts


def _conda_packages(prefix: Path, files: list[Path]) -> list[dict[str, str]]:
    """The records of the packages that installed `files`."""
    names = {file.relative_to(prefix).as_posix() for file in files}
    records = [json.loads(path.read_bytes()) for path in sorted(prefix.glob("conda-meta/*.json"))]
    return [record for record in records if names & set(record["files"])]


def gather(folder: Path, root: Path, parts: Parts, conda_files: list[Path]) -> None:
    prefix = parts.prefix
    (numpy,) = metadata.distributions(name="numpy", path=[str(parts.packages)])
    shutil.copytree(str(numpy.locate_file(f"numpy-{numpy.version}.dist-info/licenses")), folder / "numpy")
    shutil.copyfile(root / "LICENSE", folder / "LICENSE")
    lines = [f"numpy {numpy.version}: {numpy.metadata['License-Expression']}"]

    for package in _conda_packages(prefix, conda_files):
        name = package["name"].replace("libpython", "python")  # some builds split the library off
        lines.append(f"{name} {package['version']}: {package['license']}")
        # GCC's libraries install their licence. The others leave it in the downloaded package.
        if "GCC-exception" in package["license"]:
            texts = prefix / "share/licenses/libstdc++"
        else:
            texts = Path(package["extracted_package_dir"], "info/licenses")
        if not texts.is_dir():
            raise RuntimeError(f"{texts} is gone; delete {prefix}, so that it is installed anew")
        shutil.copytree(texts, folder / name, ignore=shutil.ignore_patterns("*.DOCX", "*.RTF"))
    shutil.copyfile(Path(__file__).with_name("INCORPORATED.txt"), folder / "python/INCORPORATED.txt")
    notice = Path(__file__).with_name("NOTICE.txt").read_text(encoding="utf-8")
    (folder / "NOTICE.txt").write_text(notice.format(parts="\n".join(lines)), encoding="utf-8")
