"""Builds the Cython extensions, the jar and the assembly. The metadata is in pyproject.toml."""

import copy
import os
import platform
import re
import runpy
import shutil
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

SOURCE = Path("src")
INTEROP = Path("interop")
HOST_SOURCES = ["include", "start", "java/src/main", "dotnet/CTensor"]
LOOPS = "ctensor._loops."
SANITIZER = os.environ.get("CTENSOR_SANITIZE")
CORES = os.cpu_count() or 1

# Contraction stays off so that both instruction sets round alike.
COMMON_FLAGS = ["-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-fvisibility=hidden", "-pthread"]
COMMON_FLAGS += ["-Wno-array-bounds"]  # GCC misreads Cython's type checks on None
LOOP_FLAGS = ["-O3", "-fno-math-errno", "-fno-trapping-math"]
AVX2_FLAGS = ["-mavx2", "-mfma", "-mf16c", "-mbmi2", "-mpopcnt"]
if "clang" not in os.environ.get("CC", sysconfig.get_config_var("CC")):
    # Or GCC 12 omits `vzeroupper` around calls of static functions, and all SSE code after them stalls.
    AVX2_FLAGS += ["-fno-ipa-ra"]
SANITIZER_FLAGS = {
    "address": ["-fsanitize=address,undefined", "-fno-sanitize-recover=undefined"],
    "thread": ["-fsanitize=thread"],
}
DIRECTIVES = {"language_level": 3, "cdivision": True, "auto_pickle": False, "annotation_typing": False}


def extension(source: Path) -> Extension:
    name = ".".join(source.relative_to(SOURCE).with_suffix("").parts)
    compile_flags = COMMON_FLAGS + (LOOP_FLAGS if name.startswith(LOOPS) else ["-O2"])
    if SANITIZER:
        link_flags = SANITIZER_FLAGS[SANITIZER]
        compile_flags += [*link_flags, "-O1", "-g1", "-fno-omit-frame-pointer", "-DCYTHON_USE_FREELISTS=0"]
    else:
        link_flags = ["-s"]
        compile_flags += ["-g0"]
    return Extension(
        name,
        [str(source)],
        include_dirs=[str(SOURCE), "interop/include"],
        libraries=["m"],
        define_macros=[("CYTHON_CLINE_IN_TRACEBACK", "0")],
        extra_compile_args=compile_flags,
        extra_link_args=["-pthread", *link_flags],
    )


def for_avx2(baseline: Extension) -> Extension:
    """The same loops, for the folder that `ctensor._loops` prefers on a CPU with AVX2."""
    variant = copy.deepcopy(baseline)
    variant.name = baseline.name.replace(LOOPS, LOOPS + "avx2.")
    variant.extra_compile_args += AVX2_FLAGS
    return variant


def extensions() -> list[Extension]:
    modules = [extension(source) for source in sorted(SOURCE.rglob("*.pyx"))]
    if platform.machine() == "x86_64":
        modules += [for_avx2(module) for module in modules if module.name.startswith(LOOPS)]
    return modules


def mend_failed_append(source: Path) -> None:
    """Cython 3.3 releases an item twice when a list comprehension finds no memory to append it."""
    append = b"int result = PyList_Append(list, x);\n    "
    code = source.read_bytes()
    mended = code.replace(append + b"Py_DECREF(x);", append + b"if (result == 0) Py_DECREF(x);")
    if mended != code:
        source.write_bytes(mended)


def translate_to_c(modules: list[Extension]) -> None:
    """Replaces each module's Cython source with its C files. Variants of one source share them."""
    originals = [extension(Path(source)) for source in sorted({module.sources[0] for module in modules})]
    translations = cythonize(
        originals,
        build_dir="build/cython",
        include_path=[str(SOURCE)],
        compiler_directives=DIRECTIVES,
        cache=os.environ.get("CTENSOR_CYTHON_CACHE", False),
        nthreads=CORES,
    )
    headers = {path.name: str(path) for path in [*SOURCE.rglob("*.h"), INTEROP / "include/ctensor.h"]}
    for translation in translations:
        mend_failed_append(Path(translation.sources[0]))
        code = b"".join(Path(source).read_bytes() for source in translation.sources)
        included = {Path(name.decode()).name for name in re.findall(rb'#include "(.+?)"', code)}
        translation.depends += [headers[name] for name in sorted(included & headers.keys())]

    by_name = {translation.name: translation for translation in translations}
    for module in modules:
        translation = by_name[module.name.replace(LOOPS + "avx2.", LOOPS)]
        module.sources, module.depends = translation.sources, translation.depends


class BuildExtensions(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or CORES

    def build_extensions(self) -> None:
        # Not earlier: making an sdist or reading the metadata should not take minutes.
        translate_to_c(self.extensions)
        super().build_extensions()

    def build_extension(self, ext: Extension) -> None:
        # Two variants of one source would otherwise write the same object file.
        builder = copy.copy(self)
        builder.build_temp = os.path.join(self.build_temp, ext.name)
        build_ext.build_extension(builder, ext)

    def copy_extensions_to_source(self) -> None:
        (SOURCE / "ctensor/_loops/avx2").mkdir(exist_ok=True)
        super().copy_extensions_to_source()


class BuildWithHosts(build_py):
    """Adds each host library that can be compiled here, and the sources to compile the others later."""

    def run(self) -> None:
        super().run()
        package = (SOURCE if self.editable_mode else Path(self.build_lib)) / "ctensor/interop"
        for stale in ("_lib", "_sources"):
            shutil.rmtree(package / stale, ignore_errors=True)
        if not self.editable_mode:
            outputs = shutil.ignore_patterns("bin", "obj")
            for folder in HOST_SOURCES:
                shutil.copytree(INTEROP / folder, package / "_sources" / folder, ignore=outputs)
        for host in ("java", "dotnet"):
            builder = runpy.run_path(str(SOURCE / f"ctensor/interop/_{host}_build.py"))
            try:
                builder["build"](INTEROP, package / "_lib", self.distribution.get_version())
            except (OSError, RuntimeError) as error:
                self.warn(f"{error}\nThis host is left out until `python -m ctensor build {host}` is run.")


if __name__ == "__main__":
    setup(ext_modules=extensions(), cmdclass={"build_ext": BuildExtensions, "build_py": BuildWithHosts})
