"""Writes a Maven repository: the library, and an artifact for the runtime of each platform."""

import hashlib
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from .archives import files_below, write_zip
from .runtime import LICENCES, PACK

POM = """\
<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.ctensor</groupId>
  <artifactId>{artifact}</artifactId>
  <version>{version}</version>
  <name>{artifact}</name>
  <description>{description}</description>
  <licenses>
    <license>
      <name>{licence}</name>
    </license>
  </licenses>
  <dependencies>{dependencies}
  </dependencies>
</project>
"""
DEPENDENCY = """
    <dependency>
      <groupId>org.ctensor</groupId>
      <artifactId>ctensor-runtime-{platform}</artifactId>
      <version>{version}</version>
      <scope>runtime</scope>
    </dependency>"""
METADATA = """\
<?xml version="1.0" encoding="UTF-8"?>
<metadata>
  <groupId>org.ctensor</groupId>
  <artifactId>{artifact}</artifactId>
  <versioning>
    <release>{version}</release>
    <versions>
      <version>{version}</version>
    </versions>
  </versioning>
</metadata>
"""
RUNTIME_MODULE = "module {name} {{ provides java.util.function.Supplier with {name}.Marker; }}"
RUNTIME_MARKER = """
package {name};

/** The module org.ctensor uses this service, so that the module path resolves this module with it. */
public final class Marker implements java.util.function.Supplier<String> {{
    @Override
    public String get() {{
        return "{platform}";
    }}
}}
"""


def _run_jdk(tool: str, *arguments: str | Path) -> None:
    subprocess.run([Path(os.environ["JAVA_HOME"], "bin", tool), *arguments], check=True)


def _publish(repository: Path, version: str, artifact: str, jars: dict[str, Path], **fields: str) -> None:
    """`jars` holds each jar by what its name ends in."""
    folder = repository / "org/ctensor" / artifact
    (folder / version).mkdir(parents=True)
    stem = folder / version / f"{artifact}-{version}"
    for ending, jar in jars.items():
        shutil.copyfile(jar, f"{stem}{ending}.jar")
    Path(f"{stem}.pom").write_text(POM.format(artifact=artifact, version=version, **fields), "utf-8")
    (folder / "maven-metadata.xml").write_text(METADATA.format(artifact=artifact, version=version), "utf-8")
    for file in files_below(folder).values():
        for algorithm in ("sha1", "sha256"):
            Path(f"{file}.{algorithm}").write_text(
                hashlib.new(algorithm, file.read_bytes()).hexdigest(), "ascii"
            )


def _runtime_jar(runtime: Path, version: str, work: Path) -> Path:
    platform = runtime.name
    name = "org.ctensor.runtime." + platform.replace("-", ".")
    sources = {"module-info.java": RUNTIME_MODULE, "Marker.java": RUNTIME_MARKER}
    for file, template in sources.items():
        (work / file).write_text(template.format(name=name, platform=platform), "utf-8")
    options = ["--release", "17", "--module-version", version, "-Xlint:-module"]
    _run_jdk("javac", *options, "-d", work / platform, *(work / file for file in sources))
    files = files_below(work / platform) | files_below(runtime / LICENCES, "META-INF/licenses/ctensor/")
    files[f"org/ctensor/native/{platform}/{PACK}"] = runtime / PACK
    manifest = {"META-INF/MANIFEST.MF": f"Manifest-Version: 1.0\nImplementation-Version: {version}\n"}
    return write_zip(work / f"{platform}.jar", {**manifest, **files})


def write(repository: Path, root: Path, version: str, jar: Path, runtimes: list[Path]) -> None:
    shutil.rmtree(repository, ignore_errors=True)
    sources = root / "interop/java/ctensor/src/main/java"
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        library = Path(shutil.copyfile(jar, work / "library.jar"))
        with zipfile.ZipFile(library, "a") as archive:
            archive.write(root / "LICENSE", "META-INF/LICENSE")
        options = [
            "-quiet",
            "-notimestamp",
            "-encoding",
            "UTF-8",
            "-Xdoclint:none",
            "--module",
            "org.ctensor",
        ]
        _run_jdk("javadoc", *options, "--module-source-path", f"org.ctensor={sources}", "-d", work / "doc")
        jars = {
            "": library,
            "-sources": write_zip(work / "sources.jar", files_below(sources)),
            "-javadoc": write_zip(work / "javadoc.jar", files_below(work / "doc")),
        }
        needs = "".join(DEPENDENCY.format(platform=runtime.name, version=version) for runtime in runtimes)
        about = "Jagged Java data as batched tensors, at close to memory speed"
        _publish(repository, version, "ctensor", jars, description=about, licence="MIT", dependencies=needs)
        for runtime in runtimes:
            _publish(
                repository,
                version,
                f"ctensor-runtime-{runtime.name}",
                {"": _runtime_jar(runtime, version, work)},
                description=f"The core of ctensor, with a private CPython and NumPy, for {runtime.name}",
                licence="MIT, and those of META-INF/licenses/ctensor/NOTICE.txt",
                dependencies="",
            )
