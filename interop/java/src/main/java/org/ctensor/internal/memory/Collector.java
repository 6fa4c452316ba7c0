package org.ctensor.internal.memory;

import org.ctensor.internal.ffi.Daemons;
import org.ctensor.internal.ffi.Table;

import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.List;

/**
 * Frees what was never closed.
 *
 * <p>It does the work of a {@link java.lang.ref.Cleaner}, which would take the GIL once for each
 * tensor and fall behind. The JVM cannot see native memory, so a thread that makes a tensor while
 * that memory has grown too far runs a collection, and frees the garbage itself.
 */
public final class Collector {
    static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();

    /** Native garbage may grow by this much, or by the size of the live data if that is more. */
    private static final long MIN_ALLOWANCE = 128L << 20;

    /** About what an open tensor costs besides its elements, on both sides together. */
    private static final long BYTES_PER_LEASE = 1024;

    private static final int MAX_GROUP = 4096;
    private static final long PATROL_MILLIS = 1000;

    private static final Object LIST_LOCK = new Object();
    private static final Object RELIEF_LOCK = new Object();

    private static Lease newest;
    private static long openLeases;
    private static volatile long pressureLimit = MIN_ALLOWANCE;

    static {
        Daemons.newThread(new Patrol(), "ctensor-cleaner").start();
    }

    private Collector() {}

    public static Lease track(Lease lease) {
        long count;
        synchronized (LIST_LOCK) {
            lease.next = newest;
            if (newest != null) {
                newest.previous = lease;
            }
            newest = lease;
            count = ++openLeases;
        }
        if (pressure(count) > pressureLimit) {
            relieve();
        }
        return lease;
    }

    /** True for the one caller that must now release the lease. */
    public static boolean untrack(Lease lease) {
        synchronized (LIST_LOCK) {
            if (!lease.open) {
                return false;
            }
            lease.open = false;
            if (lease.previous == null) {
                newest = lease.next;
            } else {
                lease.previous.next = lease.next;
            }
            if (lease.next != null) {
                lease.next.previous = lease.previous;
            }
            lease.previous = null;
            lease.next = null;
            openLeases--;
            return true;
        }
    }

    /** Ends the leases that are still open, with few turns at the GIL. */
    public static void end(List<Lease> leases) {
        long[] handles = new long[leases.size()];
        int count = 0;
        for (Lease lease : leases) {
            if (!untrack(lease)) {
                continue;
            }
            if (lease.isPin) {
                Table.unpin(lease.handle);
            } else {
                handles[count++] = lease.handle;
            }
        }
        Table.releaseAll(handles, count);
    }

    /** Using this class starts the cleaner thread, which does the same every second. */
    public static void dropReturnedBuffers() {
        Table.dropReturnedBuffers();
    }

    private static long pressure(long leases) {
        return Table.liveBytes() + leases * BYTES_PER_LEASE;
    }

    private static long pressure() {
        synchronized (LIST_LOCK) {
            return pressure(openLeases);
        }
    }

    private static void relieve() {
        synchronized (RELIEF_LOCK) {
            if (pressure() <= pressureLimit) {
                return;
            }
            System.gc();
            // The queue fills only some time after a collection; the list tells at once.
            List<Lease> dead = new ArrayList<>();
            synchronized (LIST_LOCK) {
                for (Lease lease = newest; lease != null; lease = lease.next) {
                    if (lease.refersTo(null)) {
                        dead.add(lease);
                    }
                }
            }
            end(dead);
            // A collection costs in proportion to the heap, so a large heap earns fewer of them.
            long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
            long live = pressure();
            pressureLimit = live + Math.max(MIN_ALLOWANCE, Math.max(live, heap));
        }
    }

    private static final class Patrol implements Runnable {
        @Override
        public void run() {
            while (true) {
                try {
                    endQueued();
                    dropReturnedBuffers();
                } catch (InterruptedException | OutOfMemoryError passing) {
                    // The thread must outlive both. What it missed is found under pressure.
                }
            }
        }
    }

    private static void endQueued() throws InterruptedException {
        List<Lease> dead = new ArrayList<>();
        Object lease = QUEUE.remove(PATROL_MILLIS);
        while (lease != null) {
            dead.add((Lease) lease);
            lease = dead.size() < MAX_GROUP ? QUEUE.poll() : null;
        }
        end(dead);
    }
}
