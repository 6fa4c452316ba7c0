package org.ctensor;

import org.ctensor.internal.memory.Collector;
import org.ctensor.internal.memory.Lease;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Closes all that its thread makes while it is open, save what is kept or persisted.
 *
 * <pre>{@code
 * try (Scope scope = Scope.open()) {
 *     return scope.keep(Tensor.of(rows).mul(2).sum(1));
 * }
 * }</pre>
 *
 * <p>Scopes nest. What another thread makes belongs to that thread's scope, or else to its maker,
 * until a scope {@linkplain #adopt adopts} it.
 */
public final class Scope implements AutoCloseable {
    /** Once empty, it holds no class of this library, which it would keep from being unloaded. */
    private static final ThreadLocal<AtomicReference<Scope>> INNERMOST = new ThreadLocal<>();

    private static final int FIRST_PRUNING = 1024;

    /** Noting where a scope was opened costs microseconds, so only this many in a row do it. */
    private static final int NOTES = 20_000;

    /** Threads race on it, which at worst takes a few more notes. */
    private static int notesLeft = NOTES;

    private final Throwable opening = note();
    private final String thread = Thread.currentThread().getName();
    private final AtomicReference<Scope> innermostOfThread;
    private final boolean collects;
    private final List<Lease> leases = new ArrayList<>();
    private int nextPruning = FIRST_PRUNING;
    private volatile Scope parent;
    private volatile boolean closed;

    private Scope(boolean collects) {
        this.collects = collects;
        if (INNERMOST.get() == null) {
            INNERMOST.set(new AtomicReference<>());
        }
        innermostOfThread = INNERMOST.get();
        parent = innermostOfThread.getAndSet(this);
    }

    /** Opens a scope on this thread. */
    public static Scope open() {
        return new Scope(true);
    }

    /**
     * Until the result is closed, no scope collects what this thread makes, save one that is opened
     * meanwhile. The result itself closes only what it {@linkplain #adopt adopts}.
     */
    public static Scope suspend() {
        return new Scope(false);
    }

    /**
     * Hands one of this scope's own to the enclosing scope, or to the caller if there is none.
     *
     * @return the argument
     */
    public <T extends Resource> T keep(T resource) {
        Scope heir = collecting(parent);
        for (Lease lease : resource.leases()) {
            if (lease.isKeptBy(this) && (heir == null || !heir.add(lease))) {
                lease.giveTo(null);
            }
        }
        return resource;
    }

    /**
     * Takes a tensor or batch from its scope or its maker. Any thread may call this.
     *
     * @return the argument
     * @throws IllegalStateException if it or this scope is closed
     */
    public <T extends Resource> T adopt(T resource) {
        resource.handle();
        for (Lease lease : resource.leases()) {
            if (!lease.isKeptBy(this) && !add(lease)) {
                throw new IllegalStateException("a closed Scope adopts nothing");
            }
        }
        return resource;
    }

    /** Closes what this scope holds. Any thread may call this, and closing twice is harmless. */
    @Override
    public void close() {
        synchronized (leases) {
            if (closed) {
                return;
            }
            closed = true;
        }
        // What the thread makes from now on belongs to its maker, unless the enclosing scope is
        // known to be the same task's: only then is this scope closed on its own thread.
        Scope outer = parent;
        parent = null;
        boolean resumes = INNERMOST.get() == innermostOfThread && outer != null && !outer.closed;
        if (!innermostOfThread.compareAndSet(this, resumes ? outer : null) && resumes) {
            innermostOfThread.compareAndSet(null, outer);
        }
        if (!leases.isEmpty()) {
            Collector.end(leases, this);
            leases.clear();
        }
    }

    /** Says where it was opened, as an error does about a tensor that it has closed. */
    @Override
    public String toString() {
        notesLeft = NOTES;
        StackTraceElement[] calls =
                opening == null ? new StackTraceElement[0] : opening.getStackTrace();
        for (StackTraceElement call : calls) {
            if (!call.getClassName().equals(Scope.class.getName())) {
                return "Scope, opened at " + call;
            }
        }
        return "Scope, opened on the thread " + thread + " (the next such error gives the line)";
    }

    private static Throwable note() {
        if (notesLeft <= 0) {
            return null;
        }
        notesLeft--;
        return new Throwable();
    }

    /** The scope that takes what this thread makes now, if any. */
    static Scope current() {
        AtomicReference<Scope> innermost = INNERMOST.get();
        return innermost == null ? null : collecting(innermost.get());
    }

    private static Scope collecting(Scope scope) {
        return scope != null && scope.collects ? scope : null;
    }

    /** Gives false if this scope is closed. */
    boolean add(Lease lease) {
        synchronized (leases) {
            if (closed) {
                return false;
            }
            if (leases.size() >= nextPruning) {
                // A long loop that closes or keeps what it makes must not grow the list.
                leases.removeIf(held -> !held.isKeptBy(this));
                nextPruning = Math.max(FIRST_PRUNING, 2 * leases.size());
            }
            if (!lease.isKeptBy(this)) {
                lease.giveTo(this);
            }
            return leases.add(lease);
        }
    }
}
