"""What the hosts need beyond the public API. The table's `lookup` finds each as "host.NAME".

Each loads on first use. Hosts are released with the core, so these may change with any release.
"""

from __future__ import annotations

import builtins
from collections.abc import Iterator

from ctensor._api import deferred

MODULES = {
    "ArrowStructs": "ctensor._exchange.arrow_structs",
    "assert_close": "ctensor._capi.closeness",
    "fill_arrow_structs": "ctensor._exchange.arrow_structs",
    "finish_saving": "ctensor._files.for_hosts",
    "load": "ctensor._files.for_hosts",
    "load_bytes": "ctensor._files.for_hosts",
    "nested_tensors": "ctensor._rows.host_data",
    "pack_fields": "ctensor._rows.host_fields",
    "plan_fields": "ctensor._rows.host_fields",
    "require_uneven_dim": "ctensor._rows.field_rules",
    "save_bytes": "ctensor._files.for_hosts",
    "save_part": "ctensor._files.for_hosts",
    "start_saving": "ctensor._files.files",
}
__all__ = [*MODULES, "next"]


def next(iterator: Iterator[object]) -> object:
    """None at the end."""
    return builtins.next(iterator, None)


def __getattr__(name: str) -> object:
    if name not in MODULES:
        raise AttributeError(name)
    return deferred.load(MODULES[name], name)
