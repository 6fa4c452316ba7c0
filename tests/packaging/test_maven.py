"""New Java projects are built against dist/maven, and run where no Python can be seen."""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from machines import MAIN_JOB_OUTPUT, ROOT, Machine, all_needed_by, built, run, system_libraries

import ctensor
from ctensor.interop._native_build import PLATFORM

JDK = Path(os.environ["JAVA_HOME"]).resolve()
JAVA = JDK / "bin/java"
REPOSITORY = (ROOT / "dist/maven").as_uri()
RUNTIME = f"ctensor-runtime-{PLATFORM}"
RUNTIME_MODULE = "org.ctensor.runtime." + PLATFORM.replace("-", ".")
GRADLE_PROJECT = f"""
plugins {{ application }}
repositories {{ maven("{REPOSITORY}") }}
dependencies {{ implementation("org.ctensor:ctensor:{ctensor.__version__}") }}
application {{ mainClass = "app.Main" }}
"""


def published(artifact, ending=".jar"):
    return built(f"maven/org/ctensor/{artifact}/*/{artifact}-{ctensor.__version__}{ending}")


def maven(project, *goals):
    """Maven never asks again for a version that it has, so its copies of ours go, before and after."""
    copies = Path.home() / ".m2/repository/org/ctensor"
    settings = [f"-Dctensor.repository={REPOSITORY}", f"-Dctensor.version={ctensor.__version__}"]
    shutil.rmtree(copies, ignore_errors=True)
    run("mvn", "--batch-mode", "--quiet", *settings, *goals, cwd=project)
    shutil.rmtree(copies, ignore_errors=True)
    for artifact in ("ctensor", RUNTIME):
        jar = published(artifact)
        assert (project / "target/dependency" / jar.name).read_bytes() == jar.read_bytes()
    return project / "target"


def new_project(folder):
    return shutil.copytree(Path(__file__).with_name("java"), folder / "my app")


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    return maven(new_project(tmp_path_factory.mktemp("maven")), "package")


@pytest.fixture(scope="module")
def jdk_files():
    return all_needed_by(JDK)


@pytest.fixture
def java(jdk_files, target, tmp_path):
    """Runs on a machine with a JDK, and with one folder that can be written."""
    machine = Machine(*jdk_files, target, writable=[tmp_path])
    return lambda *arguments: machine.attempt(JAVA, f"-Djava.io.tmpdir={tmp_path}", *arguments, HOME=tmp_path)


def assert_main_job(done, times=1):
    assert (done.returncode, done.stdout.split()) == (0, [MAIN_JOB_OUTPUT] * times), done.stdout + done.stderr


def test_the_repository_has_sources_javadoc_and_licences():
    wanted = {
        published("ctensor"): "module-info.class",
        published("ctensor", "-sources.jar"): "org/ctensor/Tensor.java",
        published("ctensor", "-javadoc.jar"): "org.ctensor/org/ctensor/Tensor.html",
        published(RUNTIME): "META-INF/licenses/ctensor/python/LICENSE",
    }
    for jar, name in wanted.items():
        assert name in zipfile.ZipFile(jar).namelist()
    assert published("ctensor").stat().st_size < 1_000_000
    assert published(RUNTIME).stat().st_size <= 25_000_000


@pytest.mark.parametrize(
    "way",
    [
        "-cp|{0}/app.jar:{0}/dependency/*|app.Main",
        "-cp|{0}/shaded.jar|app.Main",
        "-jar|{0}/app-boot.jar",
        "--module-path|{0}/app.jar:{0}/dependency|--module|app/app.Main",
    ],
    ids=["class path", "shaded", "Spring Boot", "module path"],
)
def test_the_main_job_runs(java, target, tmp_path, way):
    assert_main_job(java(*way.format(target).split("|"), tmp_path))


def test_the_main_job_runs_from_jlink(target, tmp_path):
    modules = [
        "--module-path",
        f"{target}/app.jar:{target}/dependency",
        "--add-modules",
        f"app,{RUNTIME_MODULE}",
    ]
    run(JDK / "bin/jlink", *modules, "--output", tmp_path / "image")
    machine = Machine(*all_needed_by(tmp_path / "image"), writable=[tmp_path])
    command = [tmp_path / "image/bin/java", "--module", "app/app.Main", tmp_path]
    assert_main_job(machine.attempt(*command, CTENSOR_CACHE_DIR=tmp_path / "cache"))


def test_two_class_loaders_may_make_their_first_call_together(java, target):
    for _unpacked in (False, True):
        assert_main_job(java("-cp", target / "app.jar", "app.TwoLoaders", target / "shaded.jar"), times=2)


@pytest.mark.parametrize(
    "unpack",
    [
        "-cp|{0}/shaded.jar|org.ctensor.BundledRuntime",
        "-cp|{0}/app-boot.jar|-Dloader.main=org.ctensor.BundledRuntime"
        "|org.springframework.boot.loader.launch.PropertiesLauncher",
    ],
    ids=["shaded", "Spring Boot"],
)
def test_an_image_that_is_unpacked_needs_to_write_nowhere(jdk_files, target, tmp_path, unpack):
    def start():
        machine = Machine(*jdk_files, target, tmp_path)
        return machine.attempt(JAVA, "-jar", target / "app-boot.jar", CTENSOR_CACHE_DIR=tmp_path)

    assert "Set CTENSOR_CACHE_DIR" in start().stderr
    builder = Machine(*jdk_files, target, writable=[tmp_path])
    builder.run(JAVA, *unpack.format(target).split("|"), CTENSOR_CACHE_DIR=tmp_path)
    assert_main_job(start())
    tmp_path.chmod(0o777)
    assert f"other users can write to {tmp_path}" in start().stderr


def test_a_platform_without_a_runtime_is_named(java, target):
    alone = f"{target}/app.jar:{target}/dependency/{published('ctensor').name}"
    left_out = java("-cp", alone, "app.Main").stderr
    assert all(word in left_out for word in (PLATFORM, f"org.ctensor:{RUNTIME}", "CTENSOR_PYTHON")), left_out
    foreign = java("-Dos.arch=riscv64", "-cp", target / "shaded.jar", "app.Main").stderr
    assert all(word in foreign for word in ("linux-riscv64", "CTENSOR_PYTHON")), foreign
    assert not re.search(r"\bpip\b", left_out + foreign)


def test_the_onnx_runtime_example(jdk_files, tmp_path):
    from sentence_model import embeddings_by_numpy, model_file

    project = new_project(tmp_path)
    sources = project / "src/main/java"
    shutil.rmtree(sources)
    sources.mkdir()
    shutil.copy(ROOT / "examples/java/SemanticSearch.java", sources)
    theirs = re.findall(
        r"<dependency>.*?</dependency>", (ROOT / "examples/java/pom.xml").read_text(), re.DOTALL
    )
    pom = project / "pom.xml"
    with_module = pom.read_text().replace("<artifactId>ctensor<", "<artifactId>ctensor-onnxruntime<")
    pom.write_text(with_module.replace("</dependencies>", "".join(theirs) + "</dependencies>"))
    target = maven(project, "compile", "dependency:copy-dependencies")

    (tmp_path / "onnx").mkdir()
    for name in ("tokenizer.json", "onnx/model.onnx"):
        shutil.copyfile(model_file(name), tmp_path / name)
    lines = ["Bread needs a hot oven.", "A kitten naps on the warm windowsill all afternoon.", "Rates rose."]
    (tmp_path / "lines.txt").write_text("\n".join(lines))
    # ONNX Runtime needs these two, and reads the processor's layout from /sys.
    files = [*jdk_files, *system_libraries("libstdc++.so.6", "libgcc_s.so.1"), Path("/sys")]
    options = [
        f"-Djava.io.tmpdir={tmp_path}",
        f"-Duser.home={tmp_path}",
        "-cp",
        f"{target}/classes:{target}/dependency/*",
    ]
    arguments = [tmp_path, tmp_path / "lines.txt", "a sleeping cat", tmp_path / "out.npy"]
    output = Machine(*files, writable=[tmp_path]).run(
        JAVA, *options, "SemanticSearch", *arguments, HOME=tmp_path
    )
    assert output.splitlines()[0].endswith(lines[1])
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), embeddings_by_numpy(lines), atol=1e-4)


@pytest.mark.large
def test_one_gradle_line_is_enough(jdk_files, tmp_path):
    project = new_project(tmp_path)
    (project / "build.gradle.kts").write_text(GRADLE_PROJECT)
    (project / "settings.gradle.kts").write_text('rootProject.name = "app"')
    gradle = [sys.executable, ROOT / "tools/using.py", "jdk", "gradle", "--", "gradle"]
    run(
        *gradle,
        "--no-daemon",
        "--offline",
        f"--gradle-user-home={tmp_path}/gradle",
        "installDist",
        cwd=project,
    )
    options = [f"-Djava.io.tmpdir={tmp_path}", "-cp", project / "build/install/app/lib/*"]
    assert_main_job(
        Machine(*jdk_files, writable=[tmp_path]).attempt(JAVA, *options, "app.Main", HOME=tmp_path)
    )
