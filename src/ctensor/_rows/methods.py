"""The named methods of Ragged, which come from `ops/names.toml`."""

from ctensor._rows.names import METHODS, OVER_VALUES
from ctensor._runtime.casts import Casts
from ctensor._runtime.deferred import deferred_class

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctensor._rows.names import NamedMethods
else:
    _dispatched = {name: ("ctensor._rows.dispatch", key) for name, key in OVER_VALUES.items()}
    NamedMethods = deferred_class(METHODS | _dispatched, {})


class Methods(Casts, NamedMethods):
    __slots__ = ()
