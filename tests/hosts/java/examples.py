"""Runs the Java, Scala and Kotlin examples as a user would: on JDK 17 and 25, against an installed wheel.

`make examples-java` names this file, which `make test` passes over.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from sentence_model import embeddings_by_numpy, model_file, token_ids

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "examples/java"
NEIGHBOURS = EXAMPLES / "neighbours"
ARRAYS = """\
[2, 4, 6]
[[1.0, 3.0], [2.0, 4.0]]
[[[1, 2], [3, 4]], [[5, 0], [7, 0]]]
[[7, 0], [8, 9]]
"""


def onnx_libraries():
    (module,) = ROOT.glob("interop/java/ctensor-onnxruntime/target/*[0-9].jar")
    return f"{module}:{(ROOT / 'build/java/examples.classpath').read_text()}"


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

    def run(*arguments, libraries=".", wait=True):
        options = ["--enable-native-access=ALL-UNNAMED", "-cp", f"{jar}:{libraries}"]
        command = [Path(home, "bin/java"), *options, *arguments]
        if not wait:
            return subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True)
        return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=300)

    return run


def only_on(version):
    return pytest.mark.parametrize("java", [version], indirect=True)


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
    sources = [
        ROOT / "examples/scala/ArraysInAndOut.scala",
        ROOT / "tests/hosts/java/neighbours/CaseClasses.scala",
    ]
    subprocess.run([*command, *sources], env=installed[0], check=True)
    return f"{classes}:{compiler}"


def test_arrays_in_scala(java, scala_classpath):
    assert output_of(java("arraysInAndOut", libraries=scala_classpath)) == ARRAYS


@only_on("jdk-17")
def test_case_classes_are_records(java, scala_classpath):
    assert output_of(java("caseClasses", libraries=scala_classpath)).splitlines() == [
        "Fields(inputIds=int32[2, 2], scores=float64[2, 1], rating=int32[2], place.x=float32[2], "
        "place.y=float32[2], kind=list[2])",
        "List(-1, 4)",
    ]


@only_on("jdk-17")
def test_coroutines_and_data_classes_in_kotlin(java, installed, tmp_path):
    compiler = (ROOT / "build/java/kotlin.classpath").read_text()
    libraries = ":".join(jar for jar in compiler.split(":") if "kotlin-compiler" not in jar)
    options = [
        "-no-stdlib",
        "-Werror",
        "-jvm-target",
        "17",
        "-cp",
        f"{installed[1]}:{libraries}",
        "-d",
        tmp_path,
    ]
    command = ["-XX:TieredStopAtLevel=1", "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", *options]
    sources = [ROOT / "examples/kotlin/Coroutines.kt", ROOT / "tests/hosts/java/neighbours/DataClasses.kt"]
    output_of(java(*command, *sources, libraries=compiler))
    output = output_of(java("CoroutinesKt", libraries=f"{tmp_path}:{libraries}"))
    assert output == "[2, 8, 20, 40]\n0 tensors are open\n"
    assert output_of(java("DataClassesKt", libraries=f"{tmp_path}:{libraries}")).splitlines() == [
        "Fields(user=int64[1], inputIds=int32[1, 2], isDone=bool[1], place.x=float32[1], place.y=float32[1], "
        "count=int64[1], hashes=uint32[1, 1], level=int16[1], stay=list[1])",
        "[4294967295, 4294967295, 200]",
    ]


@only_on("jdk-25")
def test_segments_and_virtual_threads(java):
    output = output_of(java(ROOT / "tests/hosts/java/newer/NewerJava.java"))
    assert output.splitlines() == ["4 8.0", "true", "255", "2.0", "the segment's arena is closed", "30000 0"]


def test_image_batches(java, tmp_path):
    output_of(java(ROOT / "tests/hosts/java/programs/SampleImages.java", tmp_path))
    output = output_of(java(EXAMPLES / "ImageBatches.java", tmp_path))
    batches = [list(map(json.loads, re.findall(r"\[[^;]*\]", line))) for line in output.splitlines()]
    assert [shape for shape, _, _ in batches] == [[8, 3, 224, 224], [6, 3, 224, 224]]
    labels = [label for _, some, _ in batches for label in some]
    assert labels != sorted(labels) == [0] * 3 + [1] * 11
    colours = np.concatenate([some for _, _, some in batches]) * [0.229, 0.224, 0.225] + [0.485, 0.456, 0.406]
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
    output = output_of(java(EXAMPLES / "SemanticSearch.java", *arguments, libraries=onnx_libraries()))
    assert output.splitlines()[0].endswith(lines[1])
    np.testing.assert_allclose(np.load(saved), embeddings_by_numpy(lines), atol=1e-4)


def compiled(java, source, libraries, classes):
    options = ["-Xlint:all,-path,-classfile", "-Werror", "-proc:none", "-d", classes]
    output_of(java("com.sun.tools.javac.Main", *options, source, libraries=libraries))
    return f"{classes}:{libraries}"


@only_on("jdk-17")
@pytest.mark.parametrize("recipe", ["DjlArrays", "JavaCppTensors"])
def test_tensors_pass_to_and_from_pytorch(java, recipe, tmp_path):
    """Each in a JVM of its own, since their two builds of libtorch cannot share one."""
    libraries = (ROOT / "build/java/neighbours.classpath").read_text()
    classes = compiled(java, NEIGHBOURS / f"{recipe}.java", libraries, tmp_path)
    assert output_of(java("-Dai.djl.offline=true", "-DOPT_OUT_TRACKING=true", recipe, libraries=classes)) == (
        "float32 [[2.0, 8.0], [4.0, 10.0], [6.0, 12.0]]\n"
        "int64 [9007199254740993, 0]\n"
        "bool [false, true]\n"
        "[[[2, 2, 3], [2, 2, 3]]]\n"
    )


@only_on("jdk-17")
@pytest.mark.parametrize("serializer", ["KryoSerializer", "JavaSerializer"])
def test_spark_takes_rows_through_the_model_on_two_workers(java, installed, serializer, tmp_path):
    spark = Path(find_spec("pyspark").origin).parent
    folder, _weights = Path(model_file("tokenizer.json")).parent, model_file("onnx/model.onnx")
    libraries = [
        installed[1],
        *(jar for jar in onnx_libraries().split(":") if "/onnxruntime" in jar or "ctensor" in jar),
    ]
    compiled(
        java, NEIGHBOURS / "SparkEmbeddings.java", ":".join([*libraries, f"{spark}/jars/*"]), tmp_path / "job"
    )
    job = shutil.move(shutil.make_archive(tmp_path / "job", "zip", tmp_path / "job"), tmp_path / "job.jar")

    lines = [f"Sentence {number} is {'very ' * (number % 9)}long." for number in range(70)]
    embeddings = embeddings_by_numpy(lines)
    tastes = np.random.default_rng(0).normal(size=embeddings.shape) * (np.arange(384) % 50 == 0)
    np.save(tmp_path / "topics.npy", embeddings[[0, 8]])
    with (tmp_path / "rows.json").open("w") as rows:
        for number, (ids, taste) in enumerate(zip(token_ids(lines), tastes, strict=True)):
            # As Spark writes an ML vector: type 1 is dense, and 0 sparse.
            dense = {"type": 1, "values": taste.tolist()}
            sparse = {
                "type": 0,
                "size": 384,
                "indices": list(range(0, 384, 50)),
                "values": taste[::50].tolist(),
            }
            print(
                json.dumps({"id": number, "input_ids": ids, "taste": dense if number % 2 else sparse}),
                file=rows,
            )

    settings = {
        "serializer": f"org.apache.spark.serializer.{serializer}",
        "driver.host": "127.0.0.1",
        "ui.enabled": "false",
        "executor.memory": "600m",
        "scheduler.minRegisteredResourcesRatio": "1",
        "scheduler.maxRegisteredResourcesWaitingTime": "300s",
        "local.dir": tmp_path,
    }
    command = [
        spark / "bin/spark-submit",
        "--master",
        "local-cluster[2,1,1024]",
        "--jars",
        ",".join(libraries),
    ]
    command += [f"--conf=spark.{name}={value}" for name, value in settings.items()]
    command += ["--class", "SparkEmbeddings", job, folder / "onnx/model.onnx"]
    command += [tmp_path / name for name in ("rows.json", "topics.npy", "scores.safetensors")]
    for part in "bin", "jars":  # the workers write below the home
        (tmp_path / part).symlink_to(spark / part)
    variables = {"SPARK_HOME": str(tmp_path), "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"}
    output_of(
        subprocess.run(command, env=installed[0] | variables, cwd=tmp_path, capture_output=True, text=True)
    )

    scores = safetensors.numpy.load_file(tmp_path / "scores.safetensors")
    order = np.argsort(scores["id"])
    assert scores["id"][order].tolist() == list(range(70))
    np.testing.assert_allclose(scores["affinity"][order], (embeddings * tastes).sum(1), atol=1e-4)
    np.testing.assert_allclose(scores["topics"][order], embeddings @ embeddings[[0, 8]].T, atol=1e-4)


def ask(port, path, body=None):
    connection = HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request("GET" if body is None else "POST", path, body)
        response = connection.getresponse()
        return response.status, json.load(response)
    finally:
        connection.close()


def resident_mebibytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


@only_on("jdk-17")
def test_the_embedding_service_holds_16_clients(java, installed, tmp_path):
    """For SERVICE_SECONDS, with flat memory and no forced collection."""
    vocabulary, _weights = model_file("tokenizer.json"), model_file("onnx/model.onnx")
    libraries = onnx_libraries()
    sources = [EXAMPLES / "SemanticSearch.java", EXAMPLES / "EmbeddingService.java"]
    options = ["-cp", f"{installed[1]}:{libraries}", "-d", tmp_path]
    output_of(java("com.sun.tools.javac.Main", *options, *sources))
    lines = [f"Sentence {number} is {'very ' * number}long." for number in range(12)]
    expected = embeddings_by_numpy(lines)

    def client(seed):
        random, count = np.random.default_rng(seed), 0
        while time.monotonic() < end:
            chosen = random.integers(len(lines), size=random.integers(1, 9))
            status, vectors = ask(port, "/embed", "\n".join(lines[each] for each in chosen))
            assert status == 200
            np.testing.assert_allclose(vectors, expected[chosen], atol=1e-4)
            count += 1
        return count

    log = tmp_path / "gc.log"
    options = ["-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch", f"-Xlog:gc:{log}", "EmbeddingService"]
    with java(
        *options, Path(vocabulary).parent, "0", libraries=f"{tmp_path}:{libraries}", wait=False
    ) as service:
        try:
            port = int(service.stdout.readline().split()[-1])
            seconds = float(os.environ.get("SERVICE_SECONDS", "10"))
            end, resident = time.monotonic() + seconds, []
            with ThreadPoolExecutor(16) as pool:
                counts = pool.map(client, range(16))
                for _ in range(20):
                    time.sleep(seconds / 20)
                    resident.append(resident_mebibytes(service))
                counts = list(counts)
            assert ask(port, "/embed", "")[0] == 400
            assert ask(port, "/memory") == (200, [0, 0])
        finally:
            service.kill()
    print(f"{sum(counts)} requests; resident MiB: {[round(each) for each in resident]}")
    assert min(counts) > 0
    assert resident[-1] - resident[9] < 64
    assert "Using" in log.read_text()
    assert "System.gc()" not in log.read_text()
