import numpy as np
import pytest

import ctensor as ct

pytestmark = pytest.mark.once


@pytest.mark.parametrize("name", ["float16", "float32", "float64"])
def test_finfo_is_numpys(name):
    own, expected = ct.finfo(getattr(ct, name)), np.finfo(name)
    for field in ("bits", "eps", "max", "min", "smallest_normal", "tiny"):
        assert getattr(own, field) == float(getattr(expected, field))
    assert (own.resolution, own.dtype) == (10.0**-expected.precision, name)


def test_finfo_of_bfloat16_and_by_default():
    limits = ct.finfo(ct.bfloat16)
    assert ct.tensor([0x7F7F, 0x0080], ct.int16).view(ct.bfloat16).tolist() == [limits.max, limits.tiny]
    assert repr(ct.finfo()).startswith("finfo(resolution=1e-06, min=-3.40282e+38, max=3.40282e+38, eps=")


@pytest.mark.parametrize("name", [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)])
def test_iinfo_is_numpys(name):
    own, expected = ct.iinfo(getattr(ct, name)), np.iinfo(name)
    assert (own.bits, own.min, own.max) == (expected.bits, expected.min, expected.max)


@pytest.mark.parametrize(
    ("info", "dtype"), [(ct.finfo, ct.int8), (ct.iinfo, ct.float32), (ct.iinfo, ct.bool)]
)
def test_limits_of_the_wrong_kind_are_refused(info, dtype):
    with pytest.raises(TypeError, match="takes an? .* dtype, not"):
        info(dtype)


def test_is_tensor():
    assert [ct.is_tensor(each) for each in (ct.ones(1), np.ones(1), [1])] == [True, False, False]
