package org.ctensor;

import org.ctensor.internal.call.Core;

/** A stream of random numbers of its own, for the functions that take one. */
public final class Generator extends Resource {
    private Generator(long handle) {
        super(handle);
    }

    /** Makes a generator that gives the same numbers whenever it has the same seed. */
    public static Generator seeded(long seed) {
        return new Generator(Core.handle("Generator")).manualSeed(seed);
    }

    /** As {@link #seeded(long)}. */
    public static Generator seeded(int seed) {
        return seeded((long) seed);
    }

    /** Restarts the stream, and returns this generator. */
    public Generator manualSeed(long seed) {
        Core.run("Generator.manual_seed", this, seed);
        return this;
    }

    /** As {@link #manualSeed(long)}. */
    public Generator manualSeed(int seed) {
        return manualSeed((long) seed);
    }

    /** Restarts the stream from a seed that the system picks, and gives that seed. */
    public long seed() {
        return (Long) Core.value("Generator.seed", this);
    }

    /** The seed that the stream started from. */
    public long initialSeed() {
        return (Long) Core.value("Generator.initial_seed", this);
    }

    /** The place in the stream, for {@link #setState}. */
    public Tensor getState() {
        return new Tensor(Core.handle("Generator.get_state", this));
    }

    @Override
    public Generator persist() {
        return (Generator) super.persist();
    }

    /** Goes back to a place that {@link #getState} gave, and returns this generator. */
    public Generator setState(Tensor state) {
        Core.run("Generator.set_state", this, state);
        return this;
    }
}
