package org.ctensor.internal.memory;

import org.ctensor.internal.ffi.Interpreter;
import org.ctensor.internal.ffi.Table;

/** The side of a {@link org.ctensor.Resource} that the internal packages see. */
public abstract class Owner {
    final Lease lease;

    @SuppressWarnings("this-escape") // The lease only watches for its holder's end.
    protected Owner(long handle, Object keeper) {
        Interpreter.require(); // An owner of no handle, such as Fields, may be the first.
        lease = new Lease(this, handle, false, Table.storageBytes(handle), keeper);
    }
}
