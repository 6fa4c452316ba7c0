"""Visual Basic and F#, through their own compilers."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[3] / "examples/fsharp/Slices.fsx"
# In each, Visual Basic would take the enum for a number.
MISLEADING = [
    "Tensor.Zeros(2, 3, DType.Int32)",
    "Tensor.Ones(2, DType.Int32)",
    "Tensor.Randn(1, 2, 3, 4, 5, 6, DType.Float64)",
    "x.NewZeros(2, DType.Int32)",
    "Tensor.Eye(3, DType.Int32)",
    "Tensor.Arange(0, 10, DType.Int32)",
    "x.Sum(0, DType.UInt8)",
    "x.Mean(DType.Bool)",
    "Ragged.From(x).Sum(DType.UInt8)",
    "Ragged.From(x).ToBatch(DType.Int32)",
    "Batch.From(x, DType.Int32, Side.Left)",
    "Batch.From(x).Mask(DType.UInt8)",
    "Pack.From(x, 4, DType.Int32)",
    "x.Quantile(0.5, QuantileInterpolation.Lower)",
]
RIGHT = {
    "Tensor.Zeros({2, 3}, DType.Int32)": "2x3 Int32",
    "Tensor.Zeros(2, 3)": "2x3 Float32",
    "Tensor.Eye(3, dtype:=DType.Int32)": "3x3 Int32",
    "Tensor.Arange(5, dtype:=DType.Int32)": "5 Int32",
    "x.Sum(0, dtype:=DType.Float64)": "2 Float64",
    "x.Softmax(1, DType.Float64)": "2x2 Float64",
    "Tensor.From({1, 2}, DType.Int8)": "2 Int8",
    "x(0) * 2": "2 Float32",
    "Batch.From(x, DType.Int8, side:=Side.Left).Values": "2x2 Int8",
}
BASIC = """Imports CTensor
Module Program
Sub Main()
Dim x = Tensor.Ones(2, 2)
{}
End Sub
Sub Show(t As Tensor)
System.Console.WriteLine(String.Join("x", t.Shape) & " " & t.DType.ToString())
End Sub
End Module
"""

pytestmark = [pytest.mark.once, pytest.mark.installed_python]


@pytest.fixture
def compile_basic(sdk, machine, tmp_path):
    def compile_basic(calls):
        source, library = tmp_path / "Main.vb", machine.libraries / "CTensor.dll"
        source.write_text(BASIC.format("\n".join(f"Show({call})" for call in calls)), encoding="utf-8")
        references = [library, *sdk.framework.glob("ref/*/*.dll")]
        runtime = next(sdk.framework.glob("ref/*/Microsoft.VisualBasic.Core.dll"))
        options = ["-nologo", "-noconfig", "-nostdlib", "-optioninfer", f"-vbruntime:{runtime}"]
        options += [
            '-define:_MYTYPE=\\"Empty\\"',
            f"-out:{tmp_path / 'Main.dll'}",
            *(f"-reference:{path}" for path in references),
        ]
        command = [sdk.dotnet, sdk.compiler.with_name("vbc.dll"), *options, source]
        return subprocess.run(command, capture_output=True, text=True)

    return compile_basic


def test_visual_basic_takes_no_enum_for_a_number(compile_basic):
    errors = compile_basic(MISLEADING).stdout
    refused = {int(line) - 5 for line in re.findall(r"Main\.vb\((\d+)\) : error", errors)}
    assert [call for number, call in enumerate(MISLEADING) if number not in refused] == [], errors


def test_visual_basic_gives_the_right_results(compile_basic, compile_program, tmp_path):
    compiled = compile_basic(RIGHT)
    assert compiled.returncode == 0, compiled.stdout
    program = compile_program("return;")
    shutil.copy(tmp_path / "Main.dll", program.assembly)
    assert program.output().splitlines() == list(RIGHT.values())


def test_the_fsharp_example_prints_what_its_comments_say(sdk, machine):
    command = [
        sdk.dotnet,
        "fsi",
        "--warnaserror+",
        f"--reference:{machine.libraries / 'CTensor.dll'}",
        EXAMPLE,
    ]
    done = subprocess.run(command, env=machine.environment(), capture_output=True, text=True)
    promised = re.findall(r"printfn .*\) // (.*)", EXAMPLE.read_text(encoding="utf-8"))
    assert len(promised) > 5
    assert done.stdout.splitlines() == promised, done.stderr
