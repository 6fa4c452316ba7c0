package org.ctensor;

/**
 * The result of {@code max}, {@code min}, {@code topk} or {@code sort} along an axis.
 *
 * @param values the chosen elements
 * @param indices their int64 positions on that axis
 */
public record ValuesIndices(Tensor values, Tensor indices) implements AutoCloseable {
    static ValuesIndices of(long[] pair) {
        return new ValuesIndices(new Tensor(pair[0]), new Tensor(pair[1]));
    }

    /** Closes both tensors. */
    @Override
    public void close() {
        values.close();
        indices.close();
    }
}
