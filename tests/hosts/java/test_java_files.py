"""Java and Python read each other's files."""

import pytest

import ctensor as ct

pytestmark = pytest.mark.once

ROWS = [[1], [2, 3, 4], []]
DEEP = [[[1, 2], [3]], [], [[4]]]

PROGRAM = """
import java.nio.file.Path;
import java.util.*;
import org.ctensor.*;

class Files {
    public static void main(String[] arguments) {
        long[][] rows = {{1}, {2, 3, 4}, {}};
        long[][][] deep = {{{1, 2}, {3}}, {}, {{4}}};
        Tensor.assertClose(TensorFiles.map(Path.of("python-deep.safetensors"), Ragged.class), deep);
        Fields columns = TensorFiles.map(Path.of("python-columns.safetensors"), Fields.class);
        Tensor.assertClose(columns.ragged("ids"), Ragged.of(rows));
        Tensor.assertClose(columns.get("label"), Tensor.of(new int[] {7, 8, 9}, DType.BFLOAT16));
        System.out.println(columns.names() + " " + columns.list("text"));

        TensorFiles.save(Ragged.of(deep), Path.of("java-deep.safetensors"));
        TensorFiles.save(Batch.builder().side(Batch.Side.LEFT).of(rows), Path.of("java-batch.safetensors"));
        try (TensorFiles.Writer writer = TensorFiles.writer(Path.of("java-columns.safetensors"))) {
            writer.append(columns).append(columns.select(new int[] {1})).finish();
        }
    }
}
"""


def test_each_reads_what_the_other_wrote(jdk, tmp_path):
    folder = jdk.classes
    label = ct.tensor([7, 8, 9], dtype=ct.bfloat16)
    ct.save(ct.ragged(DEEP), folder / "python-deep.safetensors")
    columns = {"text": ["a", "", "b c"], "ids": ct.ragged(ROWS), "label": label}
    ct.save(columns, folder / "python-columns.safetensors")
    (tmp_path / "Files.java").write_text(PROGRAM, encoding="utf-8")

    assert jdk.run(tmp_path / "Files.java") == (0, "[text, ids, label] [a, , b c]\n")

    assert ct.load(folder / "java-deep.safetensors").tolist() == DEEP
    batch = ct.load(folder / "java-batch.safetensors")
    assert (batch.values.tolist(), batch.lengths.tolist()) == ([[0, 0, 1], [2, 3, 4], [0, 0, 0]], [1, 3, 0])
    columns = ct.load(folder / "java-columns.safetensors")
    assert list(columns["text"]) == ["a", "", "b c", ""]
    assert columns["ids"].tolist() == [*ROWS, ROWS[1]]
    assert (columns["label"].tolist(), columns["label"].dtype) == ([7, 8, 9, 8], ct.bfloat16)
