"""The public names, each of which loads on first use."""

from ctensor._api.names import METHODS, PROPERTIES
from ctensor._runtime.deferred import deferred_class
from ctensor._runtime.deferred import load as load
from ctensor._runtime.threads import share_modules as share_modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctensor._api.names import NamedMethods as NamedMethods
else:
    NamedMethods = deferred_class(METHODS, PROPERTIES)
