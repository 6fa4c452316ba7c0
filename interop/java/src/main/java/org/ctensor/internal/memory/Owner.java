package org.ctensor.internal.memory;

/** The side of a {@link org.ctensor.Resource} that the internal packages see. */
public abstract class Owner {
    final Lease ownLease;

    protected Owner(long handle) {
        ownLease = Collector.track(new Lease(this, handle, false));
    }
}
