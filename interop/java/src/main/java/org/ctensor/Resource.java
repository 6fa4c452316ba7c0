package org.ctensor;

import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.memory.Collector;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.memory.Owner;

/** Anything that holds native memory. It belongs to the {@link Scope} that it was made in. */
@SuppressWarnings("exports")
public abstract class Resource extends Owner implements AutoCloseable {
    final Lease lease = Lease.of(this);

    Resource(long handle) {
        super(handle);
        Scope.adopt(lease);
    }

    final long handle() {
        return Lease.handleOf(this);
    }

    /** Frees this object now. Views of a tensor stay valid, and closing twice is harmless. */
    @Override
    public void close() {
        if (Collector.untrack(lease)) {
            Table.release(lease.handle);
        }
    }
}
