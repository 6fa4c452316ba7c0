"""Devices, by PyTorch's spelling."""

import pytest

import ctensor as ct

pytestmark = pytest.mark.once


def test_an_index_may_come_in_the_text_or_beside_it():
    assert ct.device("cuda:1") == ct.device("cuda", 1) != ct.device("cuda")
    assert repr(ct.device("cuda:1")) == "device(type='cuda', index=1)"


@pytest.mark.parametrize("arguments", [("",), ("cuda:x",), ("cuda:0", 0), ("cuda", -1), ("cuda", "x")])
def test_what_is_no_device_is_refused(arguments):
    with pytest.raises(ValueError, match="device"):
        ct.device(*arguments)
