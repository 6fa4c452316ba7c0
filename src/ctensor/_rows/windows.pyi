from ctensor._rows.ragged import Ragged
from ctensor._typing import Data, Tensor

def windows(rows: Data, length: int, overlap: int = 0) -> tuple[Ragged, Tensor]: ...
