"""Where the parts of one platform's runtime lie on this machine."""

from dataclasses import dataclass
from pathlib import Path

NUMPY_LIBRARIES = Path("python/numpy.libs")  # in the runtime


@dataclass(frozen=True)
class Parts:
    platform: str
    prefix: Path  # of conda-forge's Python
    packages: Path  # holds NumPy
    extensions: dict[str, Path]  # ctensor's, by name

    @property
    def is_windows(self) -> bool:
        return self.platform.startswith("win-")

    @property
    def module_path(self) -> list[Path]:
        if self.is_windows:
            return [self.prefix / "Lib", self.prefix / "DLLs", self.packages]
        (compiled,) = self.prefix.glob("lib/python3.*t/lib-dynload")
        return [compiled.parent, compiled, self.packages]


def folder_for_needs(library: Path, tree: Path) -> Path:
    """What NumPy's libraries need waits with NumPy until it is imported."""
    return tree / (
        NUMPY_LIBRARIES if library.relative_to(tree).as_posix().startswith("python/numpy") else "lib"
    )
