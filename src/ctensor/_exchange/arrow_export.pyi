from ctensor._typing import Tensor

def export_tensor(
    values: Tensor, offsets: tuple[Tensor, ...] | None = None, requested_schema: object = None
) -> tuple[object, object]: ...
