"""C# and Python read each other's files."""

import pytest

import ctensor as ct

pytestmark = pytest.mark.once

IDS, LABELS, NOTES = [[1], [], [2, 3]], [0, 1, 0], ["a", "é", ""]


def test_each_reads_what_the_other_wrote(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ct.save({"Ids": ct.ragged(IDS), "Label": ct.tensor(LABELS), "Note": NOTES}, "python.safetensors")
    ct.save(ct.ragged([IDS, []]), "python-documents.safetensors")
    program.output("ExchangeFiles")

    whole, parts = ct.load("whole.safetensors"), ct.load("parts.safetensors", mmap=True)
    assert (whole["Ids"].values.tolist(), whole["Ids"].lengths.tolist()) == (
        [[1, 0], [0, 0], [2, 3]],
        [1, 0, 2],
    )
    assert (parts["Ids"].tolist(), parts["Ids"].dtype) == (IDS, ct.int32)
    for columns in (whole, parts):
        assert (columns["Label"].tolist(), list(columns["Note"])) == (LABELS, NOTES)
    assert ct.load("documents.safetensors").tolist() == [IDS, []]
