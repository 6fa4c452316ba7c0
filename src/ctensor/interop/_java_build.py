"""Compiles the JNI library, and, since `pip install` has no Maven, ctensor.jar with a plain JDK.

setup.py loads this file by its path, so it imports nothing of the package.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

_NATIVE = runpy.run_path(str(Path(__file__).with_name("_native_build.py")))
_OLDEST_JAVA = "17"

_PROBE = """
public class Probe {
    public static void main(String[] arguments) {
        if (org.ctensor.Tensor.of(new int[][] {{1, 2}, {3, 4}}).getInt(1, 0) != 3) {
            throw new AssertionError("a tensor lost its elements");
        }
        System.out.print("Java " + Runtime.version());
    }
}
"""


def _find_jdk() -> Path | None:
    homes = [Path(home)] if (home := os.environ.get("JAVA_HOME")) else []
    if javac := shutil.which("javac"):
        homes.append(Path(javac).resolve().parents[1])
    return next((home for home in homes if _is_recent_jdk(home)), None)


def _is_recent_jdk(home: Path) -> bool:
    parts = ["bin/javac.exe" if os.name == "nt" else "bin/javac", "include/jni.h", "release"]
    if not all((home / part).is_file() for part in parts):
        return False
    version = (home / "release").read_text(encoding="utf-8").partition('JAVA_VERSION="')[2][:2]
    return version.isdigit() and int(version) >= int(_OLDEST_JAVA)


def _jdk() -> Path:
    if home := _find_jdk():
        return home
    raise RuntimeError(f"no JDK {_OLDEST_JAVA} or later was found; set JAVA_HOME, or put javac on PATH")


def _run(*command: str | Path) -> str:
    # A JVM in the C locale cannot open a path that is not ASCII.
    environment = {**os.environ, "LC_ALL": "C.UTF-8", "CTENSOR_PYTHON": sys.executable}
    done = subprocess.run(command, env=environment, capture_output=True, errors="replace")
    if done.returncode:
        raise RuntimeError(f"{Path(command[0]).name} failed:\n{done.stdout}{done.stderr}".rstrip())
    return done.stdout


def build_library(sources: Path, classes: Path, version: str, target: str, compiler: Sequence[str]) -> None:
    """Puts the JNI library where `Platform.java` looks for it."""
    system = target.partition("-")[0]
    name = {"win": "ctensor_jni.dll", "osx": "libctensor_jni.dylib"}.get(system, "libctensor_jni.so")
    # This JDK's jni_md.h suits every 64-bit platform, but for the way to export a function.
    headers = [f"-I{_jdk() / 'include' / folder}" for folder in (".", sys.platform)]
    exports = ["-DJNIEXPORT=__declspec(dllexport)"] if system == "win" else []
    files = sorted(sources.glob("java/ctensor/src/main/c/*.c"))
    output = classes / "org/ctensor/native" / target / name
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:  # a linker may leave other files beside its output
        draft = Path(work, name)
        _NATIVE["compile_library"](sources, draft, version, target, compiler, *headers, *exports, *files)
        shutil.copyfile(draft, output)


def build(sources: Path, target: Path, version: str) -> Path:
    """Compiles the `interop` folder at `sources` into `target`, and gives the jar's path."""
    target.mkdir(parents=True, exist_ok=True)
    jar = target / "ctensor.jar"
    with tempfile.TemporaryDirectory(dir=target) as work:
        classes, manifest, draft = Path(work, "classes"), Path(work, "manifest"), Path(work, "draft.jar")
        build_library(sources, classes, version, *_NATIVE["own_compiler"]().popitem())
        _run(
            _jdk() / "bin/javac",
            *("--release", _OLDEST_JAVA, "-encoding", "UTF-8", "-g", "-parameters", "-d", classes),
            *("--module-version", version),
            "-XDstringConcat=inline",  # the default way costs tens of milliseconds at first use
            # Stand-ins for the annotations of Jackson and Kryo, which stay out of the jar.
            *("-cp", sources / "java/ctensor/src/main/stubs", "-implicit:none"),
            *("--add-reads", "org.ctensor=ALL-UNNAMED"),
            *sorted((sources / "java/ctensor/src/main/java").rglob("*.java")),
        )
        manifest.write_text(f"Implementation-Version: {version}\n", encoding="utf-8")
        _run(_jdk() / "bin/jar", "--create", "--file", draft, "--manifest", manifest, "-C", classes, ".")
        # A JVM that is running keeps reading the old file.
        draft.replace(jar)
    return jar


def check(library: Path) -> str:
    """Runs a Java program that makes a tensor with this interpreter, and gives Java's version."""
    with tempfile.TemporaryDirectory() as work:
        probe = Path(work, "Probe.java")
        probe.write_text(_PROBE, encoding="utf-8")
        return _run(_jdk() / "bin/java", "--enable-native-access=ALL-UNNAMED", "-cp", library, probe)


if __name__ == "__main__":
    from ctensor import __version__

    build_library(Path(sys.argv[1]), Path(sys.argv[2]), __version__, *_NATIVE["own_compiler"]().popitem())
