"""Any public operation with odd arguments. It may refuse them, and then it must have changed nothing."""

import operator
import warnings

import numpy as np
from numpy_model import DTYPES, REFUSALS, array_on, scattered, small_numbers, tensor_on

import ctensor as ct
from generate.description import Effect, Form, Kind, operations

# Nothing between the small and the impossible, so that no case needs much memory or time.
EXTREMES = [2**40, 2**62, 2**63 - 1, -(2**63), -(2**63) + 1, 2**64, -(2**40)]
REALS = [0.0, 0.5, 1.0, 2.0, -1.5, 1e-320, 1e300, float("nan"), float("inf"), float("-inf")]
JUNK = [None, "text", [], [[1], [2, 3]], [None], 1.5, -1, object(), ct.float32]
MOST_READ = 100_000


class Arguments:
    """Draws the arguments of one call. Its tensors mostly agree, so as to get past the checks."""

    def __init__(self, random):
        self.random, self.tensors = random, []
        self.shape = self.any_shape()
        self.name = random.choice(["float32", "int64", random.choice(DTYPES)])

    def any_shape(self):
        shape = self.random.choices(
            [0, 1, 1, 2, 2, 3, 3, 4, 5, 9], k=self.random.choice([0, 1, 1, 2, 2, 2, 3, 3, 4])
        )
        if self.random.random() < 0.03:
            shape += [1] * (self.random.choice([31, 32]) - len(shape))
        elif shape and self.random.random() < 0.1:
            shape[self.random.randrange(len(shape))] = self.random.choice([33, 70, 257])
        return shape

    def integer(self):
        if self.random.random() < 0.1:
            return self.random.choice(EXTREMES)
        return self.random.choice([0, 0, 1, 1, 1, 2, 2, 3, -1, -1, -2, 5, -4])

    def content(self, parameter):
        random = self.random
        shape = (
            self.shape
            if random.random() < 0.6
            else random.choice([self.any_shape(), self.shape[-1:], self.shape[::-1]])
        )
        name = self.name if random.random() < 0.8 else random.choice(DTYPES)
        if random.random() < 0.9:
            name = {"mask": "bool", "condition": "bool", "index": "int64", "indices": "int64"}.get(
                parameter, name
            )
        if random.random() < 0.05:
            return np.empty(
                random.sample([0, 2**40, random.choice([1, 2])], 3)[: len(shape)][:3] + [0], "int64"
            ), "int64"
        content = small_numbers(random, shape, name)
        if content.dtype.kind in "iu" and name != "bfloat16" and random.random() < 0.6:
            content %= random.randint(1, 3)
        if content.size and random.random() < 0.15:  # any bits: NaN, the least integer, a bool of 7
            content.reshape(-1).view(np.uint8)[-content.itemsize :] = random.choice(
                [[255] * 8, [0] * 7 + [128]]
            )[-content.itemsize :]
        if len(shape) < 5 and random.random() < 0.5:
            content = scattered(random, content)
        return (
            np.broadcast_to(content[..., :1], shape) if shape and random.random() < 0.05 else content
        ), name

    def tensor(self, parameter):
        if self.tensors and self.random.random() < 0.15:
            return self.random.choice(self.tensors)
        empty_out = parameter == "out" and self.random.random() < 0.5
        self.tensors.append(
            ct.empty(0, dtype=getattr(ct, self.name)) if empty_out else tensor_on(*self.content(parameter))
        )
        return self.tensors[-1]

    def several(self, draw):
        return [draw() for _ in range(self.random.choice([0, 1, 2, 2, 3, 4, min(len(self.shape), 4)]))]

    def value(self, parameter):
        random = self.random
        if random.random() < 0.01:
            return random.choice(JUNK)
        match random.choice(parameter.kinds):
            case Kind.TENSOR | Kind.DATA:
                return self.tensor(parameter.name)
            case Kind.TENSORS | Kind.DATA_LIST:
                return self.several(lambda: self.tensor(parameter.name))
            case Kind.BOOL:
                return random.random() < 0.5
            case Kind.INT:
                return self.integer()
            case Kind.FLOAT | Kind.NUMBER:
                return random.choice([*REALS, *[self.integer()] * 10, True])
            case Kind.INTS:
                order = random.sample(range(len(self.shape)), len(self.shape))
                return random.choice(
                    [self.several(self.integer), self.several(self.integer), self.shape, order]
                )
            case Kind.FLOATS:
                return self.several(lambda: random.choice(REALS))
            case Kind.DTYPE:
                return getattr(ct, random.choice(DTYPES))
            case Kind.DEVICE:
                return "cpu"
            case Kind.GENERATOR:
                return ct.Generator().manual_seed(1)
            case Kind.TEXT:
                return random.choice([*parameter.choices, "other"])

    def for_signature(self, signature):
        positional, keywords, skipped = [], {}, False
        for parameter in signature.parameters:
            if not parameter.required and self.random.random() < (0.7 if parameter.keyword_only else 0.3):
                skipped = True
                continue
            value = self.value(parameter)
            if parameter.variadic and isinstance(value, list):
                positional += value
            elif skipped or parameter.keyword_only:
                keywords[parameter.name] = value
            else:
                positional.append(value)
        return positional, keywords


def state_of(tensor):
    return tensor.shape, tensor.stride(), array_on(tensor).tobytes() if tensor.numel() else None


def read_all(result):
    """Under the sanitizers, this shows that a view lies inside its memory."""
    for each in result if isinstance(result, tuple) else [result]:
        if isinstance(each, ct.Tensor) and each.numel() < MOST_READ:
            assert min(each.shape, default=0) >= 0
            each.clone()


def case(random):
    operation = random.choice(operations())
    function = operator.attrgetter(operation.path + (".fget" if operation.form is Form.PROPERTY else ""))(ct)
    arguments = Arguments(random)
    signature = random.choice(operation.signatures)
    positional, keywords = arguments.for_signature(signature)
    by_position = [each.name for each in signature.parameters if not each.keyword_only]
    given = dict(zip(by_position, positional, strict=False)) | keywords
    before = list(map(state_of, arguments.tensors))
    call = f"{operation.path} of tensors {[state[:2] for state in before]}"
    ct.manual_seed(0)
    try:
        with warnings.catch_warnings(action="ignore"):
            result = function(*positional, **keywords)
    except (*REFUSALS, ZeroDivisionError) as refusal:
        assert str(refusal), f"{call} was refused without a word"
    else:
        read_all(result)
        if operation.effect is Effect.IN_PLACE or "out" in given or given.get("inplace"):
            return
    for tensor, state in zip(arguments.tensors, before, strict=True):
        was_empty_out = "out" in given and 0 in state[0]  # it may have been given its shape by now
        assert was_empty_out or state_of(tensor) == state, f"{call} changed them"
