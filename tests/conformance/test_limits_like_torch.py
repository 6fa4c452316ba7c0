import pytest
import torch

import ctensor as ct


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float32", "float64", "uint8", "int8", "int64"])
def test_limits_are_pytorchs(name):
    info = "finfo" if "float" in name else "iinfo"
    own, expected = getattr(ct, info)(getattr(torch, name)), getattr(torch, info)(getattr(torch, name))
    for field in (field for field in dir(expected) if not field.startswith("_")):
        assert getattr(own, field) == getattr(expected, field), field
