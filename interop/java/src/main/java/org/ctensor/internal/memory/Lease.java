package org.ctensor.internal.memory;

import org.ctensor.Scope;

import java.lang.ref.PhantomReference;

/** The duty to release a handle, or a pin, once: on close, or after its holder is collected. */
public final class Lease extends PhantomReference<Object> {
    public final long handle;
    public final boolean isPin;

    /** The scope that will close it, if any. */
    public volatile Scope scope;

    // Guarded by the collector's lock. A stale read of `open` is caught by the core.
    Lease previous;
    Lease next;
    boolean open = true;

    Lease(Object holder, long handle, boolean isPin) {
        super(holder, Collector.QUEUE);
        this.handle = handle;
        this.isPin = isPin;
    }

    public static Lease of(Owner owner) {
        return owner.ownLease;
    }

    /** The caller must keep the owner reachable while it uses the handle. */
    public static long handleOf(Owner owner) {
        if (!owner.ownLease.open) {
            throw new IllegalStateException(
                    "this %s is closed; to use it beyond its Scope, pass it to keep()"
                            .formatted(owner.getClass().getSimpleName()));
        }
        return owner.ownLease.handle;
    }

    public boolean isOpen() {
        return open;
    }
}
