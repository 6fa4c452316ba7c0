"""The first module that the bundled Python runs. interop/start/bundled.c calls `install`."""

import sys
from importlib import machinery

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

_LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
)


class UnpackingFinder:
    """Unpacks a module, and all of a package, when it is imported and is not on disk."""

    def __init__(self, restore: "Callable[[str], None]") -> None:
        self._restore = restore

    def find_spec(
        self, name: str, path: "Sequence[str] | None" = None, target: object = None
    ) -> machinery.ModuleSpec | None:
        package, _, module = f"python/{name}".replace(".", "/").rpartition("/")
        folders = path or sys.path
        for folder in folders:
            # Before a package's own folder come those inside it that hold faster builds of its modules.
            inner = folder.removeprefix(folders[-1]).replace("\\", "/")
            # This takes the files whose paths begin so. For NumPy, that includes numpy.libs.
            self._restore(f"{package}{inner}/{module}")
            # A finder that was kept could miss what another process has just unpacked.
            if spec := machinery.FileFinder(folder, *_LOADERS).find_spec(name):
                return spec
        return None


def install(restore: "Callable[[str], None]") -> None:
    sys.modules["encodings.ctensor_streams"].forget_streams()
    sys.meta_path[-1] = UnpackingFinder(restore)  # in place of the finder of sys.path
    # NumPy sets a variable while it loads. The environment is the host's, whose threads may be reading it.
    system = sys.modules["nt" if sys.platform == "win32" else "posix"]
    vars(system).update(putenv=lambda name, value: None, unsetenv=lambda name: None)
