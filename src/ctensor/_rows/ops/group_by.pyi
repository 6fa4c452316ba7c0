from ctensor._rows.ragged import Ragged
from ctensor._typing import Data, Tensor

def group_by(keys: Data, values: Data) -> tuple[Tensor, Ragged]: ...
