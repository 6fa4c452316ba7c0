package org.ctensor;

import org.ctensor.internal.memory.Collector;
import org.ctensor.internal.memory.Lease;

import java.util.ArrayList;
import java.util.List;

/** What a resource has handed out that closes with it, and changes scope with it. */
final class Parts {
    private static final int FIRST_PRUNING = 16;

    /** Null for most, which never hand out a part. */
    private volatile List<Lease> leases;

    private int nextPruning = FIRST_PRUNING;

    /** Closes the part at once if the whole is closed, as another thread may just have done. */
    <T extends Resource> T add(T part, Resource whole) {
        synchronized (this) {
            if (leases == null) {
                leases = new ArrayList<>(2);
            } else if (leases.size() >= nextPruning) {
                leases.removeIf(lease -> !lease.isOpen());
                nextPruning = Math.max(FIRST_PRUNING, 2 * leases.size());
            }
            leases.add(Lease.of(part));
        }
        if (!Lease.of(whole).isOpen()) {
            Collector.endAs(Lease.of(part), Lease.of(whole));
        }
        return part;
    }

    List<Lease> leasesWith(Resource whole) {
        if (leases == null) {
            return List.of(Lease.of(whole));
        }
        synchronized (this) {
            List<Lease> all = new ArrayList<>(leases.size() + 1);
            all.add(Lease.of(whole));
            all.addAll(leases);
            return all;
        }
    }
}
