from typing_extensions import disjoint_base

from ctensor._pack.padded import Padded

@disjoint_base
class BatchBase(Padded): ...

def set_public_type(subclass: type[BatchBase]) -> None: ...
