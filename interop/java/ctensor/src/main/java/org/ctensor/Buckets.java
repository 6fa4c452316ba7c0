package org.ctensor;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.pack.Operands;

import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;

/**
 * Groups the numbers of rows of similar lengths, so that padding wastes little. Each iteration is
 * one epoch, in which every row comes once.
 *
 * <pre>{@code
 * try (Buckets groups = Buckets.builder(4096).shuffle(true).rank(0, 2).of(corpus.lengths())) {
 *     for (int[] rows : groups) {
 *         train(corpus.select(rows).toBatch());
 *     }
 * }
 * }</pre>
 */
public final class Buckets extends Resource implements Iterable<int[]> {
    private final Parts parts = new Parts();

    private Buckets(long handle) {
        super(handle);
    }

    /**
     * Starts a set of options.
     *
     * @param maxElements the most that a group may hold once it is padded
     */
    public static Builder builder(long maxElements) {
        return new Builder(maxElements);
    }

    /** As {@link #builder(long)}. */
    public static Builder builder(int maxElements) {
        return new Builder(maxElements);
    }

    /** The groups of this rank in an epoch. It is the same in all epochs and on all ranks. */
    public long size() {
        return (Long) Core.value("Buckets.__len__", this);
    }

    /** Makes the next iteration that epoch, and returns this object. */
    public Buckets setEpoch(int epoch) {
        Core.run("Buckets.set_epoch", this, epoch);
        return this;
    }

    /** How far the iterations have come, for a checkpoint. Python's buckets take it too. */
    public Map<String, Long> stateDict() {
        Map<String, Long> state = new LinkedHashMap<>();
        ((Map<?, ?>) Core.value("Buckets.state_dict", this))
                .forEach((key, value) -> state.put((String) key, (Long) value));
        return state;
    }

    /**
     * Makes the next iteration go on from a {@link #stateDict}, and returns this object.
     *
     * @throws IllegalArgumentException if the state is of other lengths or options
     */
    public Buckets loadStateDict(Map<String, ? extends Number> state) {
        Core.run("Buckets.load_state_dict", this, state);
        return this;
    }

    /** The next epoch, or what is left of it after {@link #loadStateDict}. */
    @Override
    public Iterator<int[]> iterator() {
        return parts.add(new Epoch(Core.handle("Buckets.__iter__", this)), this);
    }

    @Override
    public Buckets persist() {
        return (Buckets) super.persist();
    }

    @Override
    List<Lease> leases() {
        return parts.leasesWith(this);
    }

    static int[] numbersOf(Object group) {
        return Arrays.stream((Object[]) group)
                .mapToInt(row -> Math.toIntExact((Long) row))
                .toArray();
    }

    /** It looks ahead by counting, since the state must count only the groups that were taken. */
    private final class Epoch extends Resource implements Iterator<int[]> {
        private long left = -1;

        Epoch(long handle) {
            super(handle, Buckets.this);
        }

        @Override
        public boolean hasNext() {
            left = left < 0 ? size() - stateDict().get("step") : left;
            if (left == 0 && Lease.of(this).isOpen()) {
                Core.value("host.next", this); // moves on to the next epoch
                close();
            }
            return left > 0;
        }

        @Override
        public int[] next() {
            if (!hasNext()) {
                throw new NoSuchElementException("the epoch has ended");
            }
            left--;
            return numbersOf(Core.value("host.next", this));
        }
    }

    /** The options of {@link Buckets}. */
    public static final class Builder {
        private final long maxElements;
        private boolean shuffle;
        private Integer maxRows;
        private int multipleOf = 1;
        private long seed;
        private int rank;
        private int worldSize = 1;

        private Builder(long maxElements) {
            this.maxElements = maxElements;
        }

        /** Gives other groups, in another order, in each epoch; by default it does not. */
        public Builder shuffle(boolean shuffle) {
            this.shuffle = shuffle;
            return this;
        }

        /** Fixes the shuffling, and must be the same on all ranks; by default 0. */
        public Builder seed(long seed) {
            this.seed = seed;
            return this;
        }

        /** As {@link #seed(long)}. */
        public Builder seed(int seed) {
            return seed((long) seed);
        }

        /** Limits the rows of a group. */
        public Builder maxRows(int maxRows) {
            this.maxRows = maxRows;
            return this;
        }

        /** Counts each group as padded to a multiple, as {@link Batch.Builder} may pad it. */
        public Builder multipleOf(int multipleOf) {
            this.multipleOf = multipleOf;
            return this;
        }

        /** Keeps the share of one of {@code worldSize} processes, which count from 0. */
        public Builder rank(int rank, int worldSize) {
            this.rank = rank;
            this.worldSize = worldSize;
            return this;
        }

        /** Groups rows by their lengths, given as a tensor or as Java data. */
        public Buckets of(Object lengths) {
            Object[] arguments = {
                Operands.data(lengths),
                maxElements,
                shuffle,
                maxRows,
                multipleOf,
                seed,
                rank,
                worldSize
            };
            String function = "buckets:shuffle,max_rows,multiple_of,seed,rank,world_size";
            return new Buckets(Core.handle(function, arguments));
        }
    }
}
