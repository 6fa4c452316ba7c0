package org.ctensor;

import org.ctensor.internal.memory.Collector;
import org.ctensor.internal.memory.Lease;

import java.util.ArrayList;
import java.util.List;

/**
 * Closes all that its thread makes while it is open, save what is passed to {@link #keep}.
 *
 * <pre>{@code
 * try (Scope scope = Scope.open()) {
 *     return scope.keep(Tensor.of(rows).mul(2).sum(1));
 * }
 * }</pre>
 *
 * <p>Scopes nest. What another thread makes belongs to that thread's scope.
 */
public final class Scope implements AutoCloseable {
    private static final ThreadLocal<Scope> INNERMOST = new ThreadLocal<>();
    private static final int FIRST_PRUNING = 1024;

    private final Scope parent;
    private final List<Lease> leases = new ArrayList<>();
    private int nextPruning = FIRST_PRUNING;
    private volatile boolean closed;

    private Scope(Scope parent) {
        this.parent = parent;
    }

    /** Opens a scope on this thread. */
    public static Scope open() {
        Scope scope = new Scope(firstOpen(INNERMOST.get()));
        INNERMOST.set(scope);
        return scope;
    }

    /** Hands a tensor to the enclosing scope, or to the caller if there is none, and returns it. */
    public Tensor keep(Tensor tensor) {
        handOver(tensor);
        return tensor;
    }

    /** As {@link #keep(Tensor)}, for a batch with its values and lengths. */
    public Batch keep(Batch batch) {
        handOver(batch, batch.values(), batch.lengths());
        return batch;
    }

    /** As {@link #keep(Tensor)}, for ragged rows with their values and offsets. */
    public Ragged keep(Ragged ragged) {
        handOver(ragged, ragged.values(), ragged.offsets());
        return ragged;
    }

    /** As {@link #keep(Tensor)}, for a generator. */
    public Generator keep(Generator generator) {
        handOver(generator);
        return generator;
    }

    /** Closes what this scope holds. Closing twice is harmless. */
    @Override
    public void close() {
        List<Lease> held;
        synchronized (leases) {
            closed = true;
            prune();
            held = new ArrayList<>(leases);
            leases.clear();
        }
        if (INNERMOST.get() == this) {
            INNERMOST.set(firstOpen(parent));
        }
        if (!held.isEmpty()) {
            Collector.end(held);
        }
    }

    static void adopt(Lease lease) {
        giveTo(INNERMOST.get(), lease);
    }

    private void handOver(Resource... resources) {
        for (Resource resource : resources) {
            if (resource.lease.scope == this) {
                giveTo(parent, resource.lease);
            }
        }
    }

    private static void giveTo(Scope innermost, Lease lease) {
        for (Scope scope = innermost; scope != null; scope = scope.parent) {
            if (scope.add(lease)) {
                return;
            }
        }
        if (lease.scope != null) {
            lease.scope = null;
        }
    }

    private boolean add(Lease lease) {
        synchronized (leases) {
            if (closed) {
                return false;
            }
            if (leases.size() >= nextPruning) {
                prune();
                nextPruning = Math.max(FIRST_PRUNING, 2 * leases.size());
            }
            lease.scope = this;
            return leases.add(lease);
        }
    }

    /** Forgets what was closed or kept, so that a long loop in one scope does not grow it. */
    private void prune() {
        leases.removeIf(lease -> lease.scope != this || !lease.isOpen());
    }

    private static Scope firstOpen(Scope scope) {
        while (scope != null && scope.closed) {
            scope = scope.parent;
        }
        return scope;
    }
}
