"""Runs the Java and Scala examples as a user would: on JDK 17 and 25, against an installed wheel.

`make examples-java` names this file, which `make test` passes over.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sentence_model import embeddings_by_numpy, model_file

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "examples/java"
ARRAYS = """\
[2, 4, 6]
[[1.0, 3.0], [2.0, 4.0]]
[[[1, 2], [3, 4]], [[5, 0], [7, 0]]]
[[7, 0], [8, 9]]
"""


def using(*arguments):
    return [sys.executable, ROOT / "tools/using.py", *arguments]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The variables of a new virtual environment that holds the wheel, and the path of its jar."""
    home = tmp_path_factory.mktemp("installed") / "my envé"
    variables = {name: value for name, value in os.environ.items() if not name.endswith("PYTHON")}
    variables |= {"VIRTUAL_ENV": str(home), "PYTHONPATH": "", "LC_ALL": "C.UTF-8"}
    python = home / "bin/python"
    subprocess.run([sys.executable, "-m", "venv", home], check=True)
    subprocess.run(
        [python, "-m", "pip", "install", "--quiet", os.environ["WHEEL"]], env=variables, check=True
    )
    jar = subprocess.check_output([python, "-m", "ctensor", "classpath"], env=variables, text=True).strip()
    assert Path(jar).is_relative_to(home)
    return variables, jar


@pytest.fixture(scope="module", params=["jdk-17", "jdk-25"])
def java(request, installed):
    variables, jar = installed
    home = subprocess.check_output(using(request.param, "--", "printenv", "JAVA_HOME"), text=True).strip()

    def run(*arguments, libraries="."):
        options = ["--enable-native-access=ALL-UNNAMED", "-cp", f"{jar}:{libraries}"]
        command = [Path(home, "bin/java"), *options, *arguments]
        return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=300)

    return run


def output_of(process):
    assert process.returncode == 0, process.stderr
    return process.stdout


def test_arrays_in_and_out(java):
    process = java(EXAMPLES / "ArraysInAndOut.java")
    assert (output_of(process), process.stderr) == (ARRAYS, "")


@pytest.fixture(scope="module")
def scala_classpath(installed, tmp_path_factory):
    classes = tmp_path_factory.mktemp("scala")
    compiler = (ROOT / "build/java/scala.classpath").read_text()
    options = ["-classpath", f"{installed[1]}:{compiler}", "-Werror", "-d", classes]
    command = ["java", "-cp", compiler, "dotty.tools.dotc.Main", *options]
    subprocess.run([*command, ROOT / "examples/scala/ArraysInAndOut.scala"], env=installed[0], check=True)
    return f"{classes}:{compiler}"


def test_arrays_in_scala(java, scala_classpath):
    assert output_of(java("arraysInAndOut", libraries=scala_classpath)) == ARRAYS


def test_image_batches(java, tmp_path):
    output_of(java(ROOT / "tests/hosts/java/programs/SampleImages.java", tmp_path))
    output = output_of(java(EXAMPLES / "ImageBatches.java", tmp_path))
    batches = [list(map(json.loads, re.findall(r"\[[^;]*\]", line))) for line in output.splitlines()]
    assert [shape for shape, _, _ in batches] == [[8, 3, 224, 224], [6, 3, 224, 224]]
    labels = [label for _, some, _ in batches for label in some]
    assert labels != sorted(labels) == [0] * 3 + [1] * 11
    colours = np.concatenate([some for _, _, some in batches])
    np.testing.assert_allclose(colours, np.array([[0.5, 0.5, 0.5], [1, 0, 0]])[labels], atol=0.02)

    broken = tmp_path / "red/broken.png"
    for content in b"no image", (tmp_path / "red/1.png").read_bytes()[:60]:
        broken.write_bytes(content)
        process = java(EXAMPLES / "ImageBatches.java", tmp_path)
        assert process.returncode == 1
        assert f"cannot read {broken}" in process.stderr


def test_semantic_search(java, tmp_path):
    vocabulary, _weights = model_file("tokenizer.json"), model_file("onnx/model.onnx")
    lines = ["Bread needs a hot oven.", "A kitten naps on the warm windowsill all afternoon.", "Rates rose."]
    text, saved = tmp_path / "lines.txt", tmp_path / "embeddings.npy"
    text.write_text("\n".join(lines))
    arguments = [Path(vocabulary).parent, text, "a sleeping cat", saved]
    libraries = (ROOT / "build/java/examples.classpath").read_text()
    output = output_of(java(EXAMPLES / "SemanticSearch.java", *arguments, libraries=libraries))
    assert output.splitlines()[0].endswith(lines[1])
    np.testing.assert_allclose(np.load(saved), embeddings_by_numpy(lines), atol=1e-4)
