package org.ctensor.internal.memory;

import org.ctensor.internal.ffi.Interpreter;
import org.ctensor.internal.ffi.Table;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/**
 * Frees what was never closed.
 *
 * <p>The threads that make tensors do this work, before they make more. A thread of its own would
 * fall behind, and would keep a web application's class loader alive. The JVM cannot see native
 * memory, so a collection is asked for whenever the core says that one is due.
 */
public final class Collector {
    static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();

    private static final String LIMIT_PROPERTY = "ctensor.maxUnscopedBytes";
    private static final long MAX_HEAP = Runtime.getRuntime().maxMemory();

    /** By default the heap's maximum, as for the JVM's own direct buffers. */
    private static final long LIMIT = Long.getLong(LIMIT_PROPERTY, Math.max(1L << 30, MAX_HEAP));

    private static final long LEAST_ALLOWANCE = Math.min(128L << 20, Math.min(MAX_HEAP, LIMIT) / 2);

    private static final Object RELIEF_LOCK = new Object();

    private static volatile long allowance = LEAST_ALLOWANCE;
    private static volatile boolean relieving;
    private static volatile boolean collectionsFail;

    private Collector() {}

    /** Comes before each call that makes a handle for the user. It also starts the core. */
    public static void admit() {
        Interpreter.require();
        Ledger ledger = Ledger.ofThisThread();
        if (ledger.isDueForReview() || relieving) {
            endForgotten();
            if (isDue()) {
                relieve();
            }
            ledger.bytesSinceReview = 0;
        }
    }

    /** Ends the leases of what the JVM has collected so far. */
    public static void endForgotten() {
        List<Lease> forgotten = new ArrayList<>();
        for (Object lease; (lease = QUEUE.poll()) != null; ) {
            forgotten.add((Lease) lease);
        }
        end(forgotten, null);
    }

    public static void end(Lease lease) {
        if (!lease.ledger.remove(lease, null)) {
            return;
        }
        if (lease.isPin) {
            Table.unpin(lease.handle);
        } else {
            Table.release(lease.handle);
        }
    }

    /** Ends a lease, for the same cause as another. */
    public static void endAs(Lease lease, Lease ended) {
        end(lease);
        lease.endedBy = ended.endedBy;
    }

    /** Ends many leases in one call of the core: those of a keeper, or with null all of them. */
    public static void end(List<Lease> leases, Object keeper) {
        long[] handles = new long[leases.size()];
        int count = 0;
        for (Lease lease : leases) {
            if (lease.isPin) {
                end(lease);
            } else if (lease.ledger.remove(lease, keeper)) {
                handles[count++] = lease.handle;
            }
        }
        Table.releaseAll(handles, count);
    }

    private static boolean isDue() {
        return Table.collectionIsDue(Ledger.allLooseBytes(), allowance, LIMIT)
                || (collectionsFail && unscopedBytes() > LIMIT);
    }

    /** The loose bytes may pass the total, where views share their memory. */
    private static long unscopedBytes() {
        long total = Table.liveBytes() + Table.liveHandles() * Ledger.BYTES_PER_LEASE;
        return Math.min(total, Ledger.allLooseBytes());
    }

    private static void relieve() {
        synchronized (RELIEF_LOCK) {
            if (isDue()) {
                relieving = true;
                try {
                    collect();
                } finally {
                    relieving = false;
                }
            }
        }
    }

    private static void collect() {
        WeakReference<Object> witness = new WeakReference<>(new Object());
        System.gc();
        // One failure may be chance: the JVM puts off a collection while native code holds an
        // array.
        boolean failedBefore = collectionsFail;
        collectionsFail = !witness.refersTo(null);
        List<Lease> forgotten = new ArrayList<>();
        for (Ledger ledger : Ledger.ALL) {
            ledger.findForgotten(forgotten);
        }
        end(forgotten, null);

        Table.collected(Ledger.allLooseBytes());
        // A collection costs in proportion to the heap, so a large heap earns fewer of them.
        long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        allowance = Math.max(LEAST_ALLOWANCE, heap);
        if (failedBefore && collectionsFail && unscopedBytes() > LIMIT) {
            throw new OutOfMemoryError(
                    ("tensors outside any Scope hold %d MiB, and cannot be collected, since"
                                    + " System.gc() is disabled. Close them or use a Scope, use"
                                    + " borrow() for asByteBuffer(), or raise -D%s from %d")
                            .formatted(unscopedBytes() >> 20, LIMIT_PROPERTY, LIMIT));
        }
    }
}
