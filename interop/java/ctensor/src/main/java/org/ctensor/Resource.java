package org.ctensor;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.memory.Collector;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.memory.Owner;

import java.util.List;

/**
 * A tensor, a batch or anything else that holds native memory. It belongs to the {@link Scope} that
 * it was made in, or else to its maker.
 */
@SuppressWarnings("exports") // Owner has no members that a user could reach.
public abstract class Resource extends Owner implements AutoCloseable {
    Resource(long handle) {
        this(handle, Scope.current());
    }

    /** A part starts out in the scope of its whole. */
    Resource(long handle, Resource whole) {
        this(handle, (Scope) Lease.of(whole).keeper());
    }

    private Resource(long handle, Scope scope) {
        super(handle, scope);
        if (scope != null && !scope.add(Lease.of(this))) {
            Lease.of(this).giveTo(null);
        }
    }

    /**
     * Takes this object out of every scope, as a constant or a cache needs. The caller closes it.
     *
     * @return this object
     */
    public Resource persist() {
        handle();
        for (Lease lease : leases()) {
            lease.giveTo(null);
        }
        return this;
    }

    /**
     * Frees this object now, with the tensors that are its parts. Views stay valid, and closing
     * twice is harmless.
     */
    @Override
    public void close() {
        List<Lease> leases = leases();
        if (leases.size() == 1) {
            Collector.end(leases.get(0));
        } else {
            Collector.end(leases, null);
        }
    }

    /** The caller must keep this object reachable while it uses the handle. */
    final long handle() {
        return Lease.handleOf(this);
    }

    /** The text of the core's type of that name. */
    final String describe(String type) {
        boolean isOpen = Lease.of(this).isOpen();
        return isOpen ? (String) Core.value(type + ".__repr__", this) : type + "(closed)";
    }

    /** Object streams call this on each subclass that is serializable, and write no field of it. */
    final Object writeReplace() {
        return new SerialForm(this);
    }

    /** Its own, and those of its parts. */
    List<Lease> leases() {
        return List.of(Lease.of(this));
    }
}
