"""A message keeps Java's and C#'s spellings on its way out of the operations."""

import pytest

import ctensor as ct
from ctensor._runtime.wording import message_of, spellings

pytestmark = pytest.mark.once

INTEGERS = ct.ones(2, 2, dtype=ct.int64)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (INTEGERS.mean, ("dtype=ctensor.float32", "DType.FLOAT32 for dtype", "dtype: DType.Float32")),
        (INTEGERS.std, ("call float()", "call to(DType.FLOAT32)", "call To(DType.Float32)")),
        (INTEGERS.float().bitwise_not, ("bitwise_not does", "bitwiseNot does", "BitwiseNot does")),
        (lambda: INTEGERS.log_softmax(0), ("log_softmax()", "logSoftmax()", "LogSoftmax()")),
        (lambda: INTEGERS.div(2, rounding_mode="up"), ("rounding_mode must be None", "roundingMode", "null")),
        (lambda: ct.stack([INTEGERS, INTEGERS[0]]), ("use batch()", "use Batch.of()", "use Batch.From()")),
        (lambda: INTEGERS.mv(INTEGERS), ("mv needs", "mv needs", "Mv needs")),
        (lambda: INTEGERS.flatten(None), ("not NoneType", "not null", "not null")),
        (lambda: ct.ones(1).expand(2).fill_(0), ("clone()", "clone()", "Clone()")),
        (lambda: ct.cat(None), ("not NoneType", "not null", "not null")),
        (lambda: ct.ones(2).multinomial(0), ("num_samples", "numSamples", "numSamples")),
    ],
)
def test_each_language_reads_its_own_names(call, expected):
    with pytest.raises((TypeError, ValueError)) as caught:
        call()
    for part, message in zip(expected, spellings(message_of(caught.value)), strict=True):
        assert part in message
