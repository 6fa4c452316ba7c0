"""The description that the host libraries and the reference page are generated from."""

import ast

import pytest

import ctensor as ct
from generate.description import Effect, Form, Kind, Result, operations, read_signature
from generate.samples import call, live_arguments, sample

pytestmark = pytest.mark.once

OPERATIONS = {operation.path: operation for operation in operations()}
# Operations that need one of their optional arguments.
NEEDED = dict.fromkeys(["clamp", "clamp_", "clip", "clip_"], {"min"}) | {"interpolate": {"size"}}


def signature_of(source):
    return read_signature(ast.parse(source).body[0])


def test_a_stub_is_read_whole():
    signature = signature_of(
        'def f(a: Operand, b: Dims | None = None, *c: int, d: Literal["x", "y"] = "y") -> ValuesIndices: ...'
    )
    a, b, c, d = signature.parameters
    assert (a.kinds, a.required, a.nullable) == ((Kind.TENSOR, Kind.NUMBER), True, False)
    assert (b.kinds, b.default, b.nullable) == ((Kind.INT, Kind.INTS), None, True)
    assert (c.kind, c.variadic) == (Kind.INTS, True)
    assert (d.kind, d.choices, d.default, d.keyword_only) == (Kind.TEXT, ("x", "y"), "y", True)
    assert signature.result is Result.VALUES_INDICES
    assert len(signature.variants()) == 4


def test_a_literal_has_the_kind_of_its_values():
    (flag,) = signature_of("def f(flag: Literal[True]) -> Tensor: ...").parameters
    assert (flag.kind, flag.choices) == (Kind.BOOL, (True,))


def test_a_type_that_hosts_lack_is_refused():
    with pytest.raises(ValueError, match="complex"):
        signature_of("def f(a: complex) -> Tensor: ...")


def test_forms_and_effects():
    paths = ["clone", "Tensor.contiguous", "Tensor.fill_", "Tensor.detach"]
    assert [(OPERATIONS[path].form, OPERATIONS[path].effect) for path in paths] == [
        (Form.FUNCTION, Effect.COPY),
        (Form.METHOD, Effect.VIEW_OR_COPY),
        (Form.METHOD, Effect.IN_PLACE),
        (Form.METHOD, Effect.VIEW),
    ]


def addresses(tensors):
    """Those of all elements of a tensor, or of several."""
    if isinstance(tensors, tuple):
        return {address for tensor in tensors for address in addresses(tensor)}
    if not isinstance(tensors, ct.Tensor):
        return set()
    offsets = {0}
    for size, stride in zip(tensors.shape, tensors.stride(), strict=True):
        offsets = {offset + position * stride for offset in offsets for position in range(size)}
    return {tensors.data_ptr() + offset * tensors.element_size() for offset in offsets}


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_every_variant_shares_memory_as_documented(operation):
    assert operation.doc
    for variant in (variant for signature in operation.signatures for variant in signature.variants()):
        optional = {parameter.name for parameter in variant.parameters if not parameter.required}
        plain = sample(operation, variant, omit=optional - NEEDED.get(operation.name, set())).arguments
        arguments = live_arguments(variant, plain)
        result = call(operation, variant, arguments)
        shares = bool(addresses(result) & addresses(tuple(arguments.values())))
        if operation.effect is not Effect.VIEW_OR_COPY and addresses(result):
            assert shares == (operation.effect is not Effect.COPY)
