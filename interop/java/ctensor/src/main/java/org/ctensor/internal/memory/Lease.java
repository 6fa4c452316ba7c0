package org.ctensor.internal.memory;

import java.lang.ref.PhantomReference;

/** The duty to release a handle, or a pin, once: on close, or after its holder is collected. */
public final class Lease extends PhantomReference<Object> {
    static final int ENDED = -1;

    final long handle;
    final boolean isPin;

    /** The native memory that it keeps alive. Views of one storage each count all of it. */
    final long bytes;

    final Ledger ledger;

    // The ledger's lock guards changes. A stale read of `slot` is caught by the core.
    int slot;
    Object keeper;
    Object endedBy;

    Lease(Object holder, long handle, boolean isPin, long bytes, Object keeper) {
        super(holder, Collector.QUEUE);
        this.handle = handle;
        this.isPin = isPin;
        this.bytes = bytes;
        this.keeper = keeper;
        ledger = Ledger.ofThisThread();
        ledger.add(this);
    }

    public static Lease of(Owner owner) {
        return owner.lease;
    }

    /** The caller must keep the owner reachable while it uses the handle. */
    public static long handleOf(Owner owner) {
        Lease lease = owner.lease;
        if (!lease.isOpen()) {
            throw lease.closed(owner.getClass().getSimpleName());
        }
        return lease.handle;
    }

    private IllegalStateException closed(String type) {
        return new IllegalStateException(
                endedBy == null
                        ? "this " + type + " is closed"
                        : ("this %s was closed by its %s; to use it for longer, pass it to"
                                        + " scope.keep(), or call persist() on it")
                                .formatted(type, endedBy));
    }

    public boolean isOpen() {
        return slot != ENDED;
    }

    public Object keeper() {
        return keeper;
    }

    /** Whether that object is sure to end this lease. */
    public boolean isKeptBy(Object candidate) {
        return keeper == candidate;
    }

    /** With no keeper the lease is loose: it may be forgotten, and so weighs on the collector. */
    public void giveTo(Object newKeeper) {
        ledger.giveTo(this, newKeeper);
    }
}
