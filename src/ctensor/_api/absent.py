"""PyTorch's names that ctensor leaves out, and what to write instead."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

_NO_GRADIENTS = "ctensor computes no gradients, so leave it out"
_TENSOR_TYPES = {
    "Bool": "bool", "Byte": "uint8", "Char": "int8", "Short": "int16", "Int": "int32", "Long": "int64",
    "Half": "float16", "BFloat16": "bfloat16", "Float": "float32", "Double": "float64",
}  # fmt: skip
_ADVICE = {
    "no_grad enable_grad inference_mode set_grad_enabled is_grad_enabled autocast": _NO_GRADIENTS,
    "autograd optim compile jit distributed distributions": "use PyTorch's, on t.to_torch()",
    "cuda mps xpu backends": "ctensor runs on the CPU; t.to_torch(device=...) moves a tensor",
    "fft": "there are no complex dtypes, so call numpy.fft on t.numpy()",
    "complex complex64 complex128 cfloat cdouble polar stft": "there are no complex dtypes; use NumPy",
    "nested": "write ctensor.ragged(rows)",
    "utils": "ctensor.collate serves as a DataLoader's collate_fn, and ctensor.from_dlpack takes DLPack",
    "asarray": "write ctensor.as_tensor(data)",
    "array": "write ctensor.tensor(data)",
    "e": "write math.e",
    "newaxis": "write None",
    "set_default_dtype get_default_dtype": "floats are float32 unless you pass dtype=",
}
_BY_NAME = {name: advice for names, advice in _ADVICE.items() for name in names.split()}
_BY_NAME |= {
    f"{kind}Tensor": f"write ctensor.tensor(data, ctensor.{name})" for kind, name in _TENSOR_TYPES.items()
}


def attribute_error(module: str, name: str) -> AttributeError:
    in_pytorch = module.replace("ctensor", "torch", 1)
    advice = f"if it is one of PyTorch's, call {in_pytorch}.{name} on t.to_torch()"
    if module == "ctensor":
        advice = _BY_NAME.get(name, advice)
    return AttributeError(f"module {module!r} has no attribute {name!r}" + f"; {advice}" * (name[:1] != "_"))


def lacking(module: str) -> Callable[[str], NoReturn]:
    """A module's `__getattr__`. Modules set it through `globals()`, or type checkers would allow any name."""

    def refuse(name: str) -> NoReturn:
        raise attribute_error(module, name)

    return refuse
