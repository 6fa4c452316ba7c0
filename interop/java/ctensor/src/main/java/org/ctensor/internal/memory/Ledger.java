package org.ctensor.internal.memory;

import org.ctensor.internal.ffi.Table;

import java.util.Arrays;
import java.util.List;

/**
 * The open leases of a few threads. There are many ledgers, so that threads share no lock and no
 * counter. A thread-local would keep a web application's class loader alive.
 */
class Ledger {
    /** About what an open tensor costs besides its elements, on both sides together. */
    static final long BYTES_PER_LEASE = 1024;

    private static final long BYTES_BETWEEN_REVIEWS = 1 << 20;
    private static final int COUNT = 64;
    private static final int LEAST_ROOM = 32;

    /** Each lease's handle, and whether it is a pin, for the native side to end at unloading. */
    private static final long[][] WILL = new long[COUNT][];

    static final Ledger[] ALL = new Ledger[COUNT];

    static {
        for (int number = 0; number < COUNT; number++) {
            ALL[number] = new Padded(number);
        }
        Table.endAtUnload(WILL);
    }

    private final int number;
    private Lease[] leases = new Lease[0];
    private int size;

    // These are read with no lock.
    private long looseBytes;
    long bytesSinceReview;

    private Ledger(int number) {
        this.number = number;
    }

    /** Keeps the next ledger out of this one's cache lines. */
    private static final class Padded extends Ledger {
        long p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, pa, pb, pc, pd, pe, pf;

        Padded(int number) {
            super(number);
        }
    }

    @SuppressWarnings("deprecation") // Java 17 has no threadId().
    static Ledger ofThisThread() {
        return ALL[(int) Thread.currentThread().getId() & (COUNT - 1)];
    }

    /** What the leases of no keeper hold, in all ledgers. */
    static long allLooseBytes() {
        long sum = 0;
        for (Ledger ledger : ALL) {
            sum += ledger.looseBytes;
        }
        return sum;
    }

    boolean isDueForReview() {
        return bytesSinceReview > BYTES_BETWEEN_REVIEWS;
    }

    synchronized void add(Lease lease) {
        if (size == leases.length) {
            resize(Math.max(LEAST_ROOM, 2 * size));
        }
        put(size++, lease);
        looseBytes += looseBytesOf(lease);
        bytesSinceReview += lease.bytes + BYTES_PER_LEASE;
    }

    /** True for the one caller that must now release it. A keeper can remove only its own. */
    synchronized boolean remove(Lease lease, Object keeper) {
        if (!lease.isOpen() || (keeper != null && lease.keeper != keeper)) {
            return false;
        }
        put(lease.slot, leases[--size]);
        leases[size] = null;
        WILL[number][2 * size] = 0;
        looseBytes -= looseBytesOf(lease);
        lease.endedBy = keeper;
        lease.keeper = null;
        lease.slot = Lease.ENDED;
        if (leases.length > 64 * LEAST_ROOM && size < leases.length / 4) {
            resize(leases.length / 2);
        }
        return true;
    }

    synchronized void giveTo(Lease lease, Object keeper) {
        if (lease.isOpen()) {
            looseBytes -= looseBytesOf(lease);
            lease.keeper = keeper;
            looseBytes += looseBytesOf(lease);
            bytesSinceReview += looseBytesOf(lease);
        }
    }

    /** The reference queue fills only some time after a collection; this tells at once. */
    synchronized void findForgotten(List<Lease> found) {
        for (int slot = 0; slot < size; slot++) {
            if (leases[slot].refersTo(null)) {
                found.add(leases[slot]);
            }
        }
    }

    private void put(int slot, Lease lease) {
        lease.slot = slot;
        leases[slot] = lease;
        long[] will = WILL[number];
        will[2 * slot] = lease.handle;
        will[2 * slot + 1] = lease.isPin ? 1 : 0;
    }

    private void resize(int room) {
        long[] will = size == 0 ? new long[2 * room] : Arrays.copyOf(WILL[number], 2 * room);
        leases = Arrays.copyOf(leases, room);
        WILL[number] = will;
    }

    private static long looseBytesOf(Lease lease) {
        return lease.keeper == null ? lease.bytes + BYTES_PER_LEASE : 0;
    }
}
