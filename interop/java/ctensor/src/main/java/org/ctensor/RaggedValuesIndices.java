package org.ctensor;

/**
 * The result of {@code sort} or {@code topk} within each row.
 *
 * @param values the chosen elements
 * @param indices their int64 positions in their rows
 */
public record RaggedValuesIndices(Ragged values, Ragged indices) implements AutoCloseable {
    static RaggedValuesIndices of(long[] pair) {
        return new RaggedValuesIndices(new Ragged(pair[0]), new Ragged(pair[1]));
    }

    /** Closes both parts. */
    @Override
    public void close() {
        values.close();
        indices.close();
    }
}
