"""Builds the Cython extensions, the jar and the assembly. The metadata is in pyproject.toml."""

import copy
import functools
import itertools
import os
import re
import runpy
import shutil
import subprocess
import tempfile
import time
from collections.abc import Collection
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

SOURCE = Path("src")
INTEROP = Path("interop")
HOST_SOURCES = ["include", "start", "java/ctensor/src/main", "dotnet/CTensor"]
KERNELS = "ctensor._kernels."
CYTHON_SUPPORT = "ctensor._runtime._cython"  # holds the code of typed memoryviews once, for all modules
HEADERS = {path.name: path for path in [*SOURCE.rglob("*.h"), INTEROP / "include/ctensor.h"]}
C_SOURCES = {"ctensor._capi.table": sorted(map(str, SOURCE.glob("ctensor/_capi/*.c")))}
SANITIZER = os.environ.get("CTENSOR_SANITIZE")
# Checks of other platforms save time with "kernels" or "none".
OPTIMIZE = os.environ.get("CTENSOR_OPTIMIZE", "all")
CORES = os.cpu_count() or 1

# Contraction stays off, so that only the kernels that ask for a fused multiply-add get one.
COMMON_FLAGS = ["-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-fvisibility=hidden", "-pthread"]
COMMON_FLAGS += ["-Wno-array-bounds"]  # GCC misreads Cython's type checks on None
# Where GCC knows a bound on a copy, it would write `rep movsq`, which takes longer than the call of memcpy.
COMMON_FLAGS += ["-mstringop-strategy=libcall"]
KERNEL_FLAGS = ["-O3", "-fno-math-errno", "-fno-trapping-math"]
# Without the last, GCC 12 omits `vzeroupper` around calls of static functions, and later SSE code stalls.
AVX2_FLAGS = ["-mavx2", "-mfma", "-mf16c", "-mbmi2", "-mpopcnt", "-fno-ipa-ra"]
X86_FLAGS = {
    "avx2": AVX2_FLAGS,
    "avx512": [*AVX2_FLAGS, "-mavx512f", "-mavx512vl", "-mevex512"],
}
VARIANT = re.compile(r"\.avx\d+\.")
# With the width in bits of the loops that the compiler vectorises itself.
GAIN_FROM_AVX512 = {
    KERNELS + "elementwise.floating": 512,
    KERNELS + "reductions.bfloat_products": 256,
    KERNELS + "reductions.exponentials": 512,
    KERNELS + "reductions.extremes": 256,
    KERNELS + "reductions.sums": 256,
}
NEEDS_AVX2 = "int probe = __AVX2__ + __FMA__ + __BMI2__;"
OPTIONAL_FLAGS = ["-fno-ipa-ra", "-mevex512", "-fno-trapping-math", "-mstringop-strategy=libcall"]
SANITIZER_FLAGS = {
    "address": ["-fsanitize=address,undefined", "-fno-sanitize-recover=undefined"],
    "thread": ["-fsanitize=thread"],
}
DIRECTIVES = {"language_level": 3, "cdivision": True, "auto_pickle": False, "annotation_typing": False}
DIRECTIVES["freethreading_compatible"] = True
KERNEL_DIRECTIVES = DIRECTIVES | dict.fromkeys(["boundscheck", "initializedcheck"], bool(SANITIZER))
KERNEL_DIRECTIVES["wraparound"] = False


def extension(source: Path) -> Extension:
    name = ".".join(source.relative_to(SOURCE).with_suffix("").parts)
    compile_flags = COMMON_FLAGS + (KERNEL_FLAGS if name.startswith(KERNELS) else ["-O2"])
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


def variant(baseline: Extension, instruction_set: str) -> Extension:
    """The same kernels, for the folder that `ctensor._kernels` prefers on a CPU with that instruction set."""
    module = copy.deepcopy(baseline)
    family, _, name = baseline.name.rpartition(".")
    module.name = f"{family}.{instruction_set}.{name}"
    module.extra_compile_args += X86_FLAGS[instruction_set]
    if instruction_set == "avx512":
        module.extra_compile_args.append(f"-mprefer-vector-width={GAIN_FROM_AVX512[baseline.name]}")
    return module


def extensions() -> list[Extension]:
    """With the x86 variants, which the build drops if the compiler turns out to have another target."""
    modules = [extension(source) for source in sorted(SOURCE.rglob("*.pyx"))]
    support = extension(SOURCE / CYTHON_SUPPORT.replace(".", "/"))
    support.sources = []
    modules.append(support)
    kernels = [module for module in modules if module.name.startswith(KERNELS)]
    modules += [variant(module, "avx2") for module in kernels]
    modules += [variant(module, "avx512") for module in kernels if module.name in GAIN_FROM_AVX512]
    return modules


def translate_to_c(modules: list[Extension]) -> None:
    """Replaces each module's Cython source with its C files. Variants of one source share them."""
    sources = sorted({source for module in modules for source in module.sources})
    originals = [extension(Path(source)) for source in sources]
    kernels = [module for module in originals if module.name.startswith(KERNELS)]
    others = [Extension(CYTHON_SUPPORT, []), *(module for module in originals if module not in kernels)]
    translate = functools.partial(
        cythonize,
        include_path=[str(SOURCE)],
        cache=os.environ.get("CTENSOR_CYTHON_CACHE", False),
        nthreads=CORES,
        shared_utility_qualified_name=CYTHON_SUPPORT,
    )
    translations = translate(others, build_dir="build/cython", compiler_directives=DIRECTIVES)
    translations += translate(
        kernels,
        build_dir="build/cython-checked" if SANITIZER else "build/cython",
        compiler_directives=KERNEL_DIRECTIVES,
    )
    by_name = {translation.name: translation for translation in translations}
    for module in modules:
        translation = by_name[VARIANT.sub(".", module.name)]
        module.sources = [*translation.sources, *C_SOURCES.get(module.name, [])]
        module.depends = [*translation.depends, *map(str, headers_of([*map(Path, module.sources)]))]


def headers_of(sources: Collection[Path]) -> set[Path]:
    """The project's headers that these C files include, directly or not."""
    names = re.findall(rb'#include "(?:.+/)?(.+?)"', b"".join(map(Path.read_bytes, sources)))
    direct = {HEADERS[name.decode()] for name in names if name.decode() in HEADERS}
    return direct and direct | headers_of(direct - set(sources))


class BuildExtensions(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or CORES

    def build_extensions(self) -> None:
        if self.compiler.compiler_type == "msvc":
            raise SystemExit(
                "Microsoft's compiler cannot build ctensor. Install a wheel: see docs/python.md."
            )
        if not self.compiler_defines("__x86_64__"):
            self.extensions = [module for module in self.extensions if not VARIANT.search(module.name)]
        # The demo does without the baseline kernels where it would not load them, and starts a minute sooner.
        elif os.environ.get("CTENSOR_FOR_THIS_CPU") and self.compiler_takes(NEEDS_AVX2, "-march=native"):
            self.extensions = [
                module
                for module in self.extensions
                if VARIANT.search(module.name) or not module.name.startswith(KERNELS)
            ]
        # Not earlier: making an sdist or reading the metadata should not take minutes.
        translate_to_c(self.extensions)
        self.fit_flags()
        self.finished = itertools.count(1)
        super().build_extensions()

    def fit_flags(self) -> None:
        """Drops what this compiler or its target does not take."""
        refused = {flag for flag in OPTIONAL_FLAGS if not self.compiler_takes("int probe;", "-Werror", flag)}
        if self.compiler_defines("_WIN32"):
            refused |= {"-pthread", "m"}
        if self.compiler_defines("__APPLE__"):
            refused |= {"-s"}
        as_on_x86 = ["-fsigned-char"] if self.compiler_defines("__CHAR_UNSIGNED__") else []
        for module in self.extensions:
            module.extra_compile_args += as_on_x86
            for words in (module.extra_compile_args, module.extra_link_args, module.libraries):
                words[:] = [word for word in words if word not in refused]
            if OPTIMIZE == "none" or (OPTIMIZE == "kernels" and not module.name.startswith(KERNELS)):
                module.extra_compile_args.append("-O0")

    def compiler_defines(self, macro: str) -> bool:
        return self.compiler_takes(f"int probe = {macro};")

    def compiler_takes(self, program: str, *flags: str) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text(program + "\n", encoding="utf-8")
            command = [*self.compiler.compiler_so, *flags, "-c", source, "-o", source.with_suffix(".o")]
            return subprocess.run(command, capture_output=True).returncode == 0

    def build_extension(self, ext: Extension) -> None:
        # Two variants of one source would otherwise write the same object file.
        builder = copy.copy(self)
        builder.build_temp = os.path.join(self.build_temp, ext.name)
        started = time.time()
        build_ext.build_extension(builder, ext)
        position = next(self.finished)
        if os.path.getmtime(self.get_ext_fullpath(ext.name)) > started:
            print(f"[{position}/{len(self.extensions)}] Compiled {ext.name}", flush=True)

    def copy_extensions_to_source(self) -> None:
        for module in self.extensions:
            SOURCE.joinpath(*module.name.split(".")).parent.mkdir(exist_ok=True)
        super().copy_extensions_to_source()


class BuildWithHosts(build_py):
    """Adds each host library that can be compiled here, and the sources to compile the others later."""

    def run(self) -> None:
        super().run()
        package = (SOURCE if self.editable_mode else Path(self.build_lib)) / "ctensor/interop"
        shutil.rmtree(package / "_lib", ignore_errors=True)
        if not self.editable_mode:
            outputs = shutil.ignore_patterns("bin", "obj")
            with tempfile.TemporaryDirectory() as sources:
                for folder in HOST_SOURCES:
                    shutil.copytree(INTEROP / folder, Path(sources, folder), ignore=outputs)
                shutil.make_archive(str(package / "_sources"), "zip", sources)
        for host in ("java", "dotnet"):
            builder = runpy.run_path(str(SOURCE / f"ctensor/interop/_{host}_build.py"))
            try:
                builder["build"](INTEROP, package / "_lib", self.distribution.get_version())
            except (OSError, RuntimeError) as error:
                self.warn(f"{error}\nThis host is left out until `python -m ctensor build {host}` is run.")


if __name__ == "__main__":
    setup(ext_modules=extensions(), cmdclass={"build_ext": BuildExtensions, "build_py": BuildWithHosts})
