"""Root folders that hold only what a test names, so that no Python can be seen in them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GLIBC = ["libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1"]
OWN_WHEEL = f"*linux*_{os.uname().machine}.whl"
MAIN_JOB_OUTPUT = "1,2,0,3,4,5"


def built(pattern):
    (path,) = ROOT.glob(f"dist/{pattern}")
    return path


def output_of(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def attempt(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=900, **options)


def run(*command, **options):
    return output_of(attempt(*command, **options))


def libraries_of(*files):
    return set(map(Path, re.findall(r"(/\S+) \(0x", attempt("ldd", *files).stdout)))


def system_libraries(*names):
    folder = next(path.parent for path in libraries_of(shutil.which("sh")) if path.name == GLIBC[0])
    return {folder / name for name in names}


def all_needed_by(home):
    """A JDK or .NET, what its links point to, and its libraries."""
    links = [path for path in home.rglob("*") if path.is_symlink() and path.exists()]
    outside = {Path(os.path.normpath(link.parent / link.readlink())) for link in links}
    files = outside | libraries_of(*home.rglob("*.so"))
    return {home, *(path for path in files if not Path(os.path.normpath(path)).is_relative_to(home))}


class Machine:
    """Has glibc and `files`, all read-only, and an empty environment. Only `writable` can be written."""

    def __init__(self, *files, writable=()):
        loader = {path for path in libraries_of(shutil.which("sh")) if path.name.startswith("ld-")}
        self.files = {*files, *loader, *system_libraries(*GLIBC)}
        self.writable = writable
        assert not [path for path in self.files if path.name.startswith(("python", "libpython"))]

    def attempt(self, *command, **variables):
        mounts = [part for path in sorted(self.files) for part in ("--ro-bind", path, os.path.normpath(path))]
        mounts += [part for path in self.writable for part in ("--bind", path, path)]
        options = ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/", "--chdir", "/"]
        environment = {name: str(value) for name, value in variables.items()}
        return attempt(shutil.which("bwrap"), *mounts, *options, *command, env=environment)

    def run(self, *command, **variables):
        return output_of(self.attempt(*command, **variables))
