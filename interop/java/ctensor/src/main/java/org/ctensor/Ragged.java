package org.ctensor;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import com.fasterxml.jackson.annotation.JsonCreator;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.call.Values;
import org.ctensor.internal.pack.Dialect;
import org.ctensor.internal.pack.Operands;
import org.ctensor.internal.pack.Packer;
import org.ctensor.internal.pack.Sources;

/**
 * Uneven rows with no padding: their items end to end, and the offset at which each row starts.
 *
 * <pre>{@code
 * Ragged rows = Ragged.of(new int[][] {{7}, {8, 9}});  // values [7, 8, 9], offsets [0, 1, 3]
 * Ragged last = rows.get(":, -20:").mul(2);
 * }</pre>
 *
 * <p>It is a tensor of shape (rows, uneven, features...), with the operations of {@link
 * RaggedOperations}. Several axes may be uneven, as in documents of sentences.
 */
@DefaultSerializer(JavaSerializer.class)
@SuppressWarnings("serial")
public final class Ragged extends RaggedOperations {
    /**
     * Rows that were cut into windows.
     *
     * @param rows the windows
     * @param source the int64 number of the row that each came from
     */
    public record Windows(Ragged rows, Tensor source) implements AutoCloseable {
        /** Closes both parts. */
        @Override
        public void close() {
            rows.close();
            source.close();
        }
    }

    /**
     * Values that were grouped by their keys.
     *
     * @param keys the distinct keys, in rising order
     * @param rows the values of each key, in the order that they had
     */
    public record Groups(Tensor keys, Ragged rows) implements AutoCloseable {
        /** Closes both parts. */
        @Override
        public void close() {
            keys.close();
            rows.close();
        }
    }

    Ragged(long handle) {
        super(handle);
    }

    /** Copies any data that {@link Tensor#of} takes, with no padding on any uneven axis. */
    public static Ragged of(Object rows) {
        return of(rows, null);
    }

    /** As {@link #of(Object)}, with a cast on the way. */
    public static Ragged of(Object rows, DType dtype) {
        return of(rows, dtype, null);
    }

    /**
     * As {@link #of(Object, DType)}, whose dtype may be null. {@code nullValue} stands for each
     * null element, and a null row is empty.
     */
    public static Ragged of(Object rows, DType dtype, Number nullValue) {
        return of(rows, dtype, nullValue, null);
    }

    /**
     * As {@link #of(Object, DType, Number)}, with the sizes of the axes after 1. An item of another
     * shape is refused, and rows that are all empty still give this shape.
     */
    public static Ragged of(Object rows, DType dtype, Number nullValue, long[] itemShape) {
        try (Sources sources = new Sources(nullValue, Dialect.JAVA)) {
            return new Ragged(Packer.ragged(rows, dtype, sources.withItemShape(itemShape)));
        }
    }

    /** Shares values, and int64 offsets that rise from zero to the length of the values. */
    public static Ragged wrap(Tensor values, Tensor offsets) {
        return new Ragged(Core.handle("Ragged", values, offsets));
    }

    /** As {@link #wrap(Tensor, Tensor)}, over rows: the result has one more uneven axis. */
    public static Ragged wrap(Ragged values, Tensor offsets) {
        return new Ragged(Core.handle("Ragged", values, offsets));
    }

    /**
     * Cuts values into rows of these lengths. Each is a tensor or Java data, or the values rows.
     */
    public static Ragged fromLengths(Object values, Object lengths) {
        Object[] arguments = {Operands.data(values), Operands.data(lengths)};
        return new Ragged(Core.handle("Ragged.from_lengths", arguments));
    }

    /** Groups values by the key at the same position. Each is a tensor or Java data. */
    public static Groups groupBy(Object keys, Object values) {
        long[] parts = Core.handles("group_by", Operands.data(keys), Operands.data(values));
        return new Groups(new Tensor(parts[0]), new Ragged(parts[1]));
    }

    /** Copies the rows of several into one. */
    public static Ragged cat(Iterable<Ragged> parts) {
        return cat(parts, 0);
    }

    /**
     * Joins along an axis: {@code cat(List.of(bos, rows, eos), 1)}.
     *
     * @param parts at least one {@code Ragged}. Past axis 0 the others may be tensors or Java data,
     *     with one row for each row, or one for all
     */
    public static Ragged cat(Iterable<?> parts, int dim) {
        return Results.ragged(Core.handle("cat", Operands.tuple(parts), dim), "Tensor.cat()");
    }

    /**
     * Takes {@code input} where the condition holds, and else {@code other}. Each is a number, a
     * tensor or rows of the condition's lengths.
     */
    public static Ragged where(Ragged condition, Object input, Object other) {
        Object[] arguments = {condition, Operands.data(input), Operands.data(other)};
        return Results.ragged(Core.handle("where", arguments), "Tensor.where()");
    }

    /** Cuts each row into windows of at most {@code length}, and keeps its tail. */
    public static Windows windows(Object rows, long length) {
        return windows(rows, length, 0);
    }

    /** As {@link #windows(Object, long)}. */
    public static Windows windows(Object rows, int length) {
        return windows(rows, (long) length);
    }

    /** As {@link #windows(Object, long)}; each window repeats {@code overlap} items of the last. */
    public static Windows windows(Object rows, long length, long overlap) {
        long[] parts = Core.handles("windows", Operands.rows(rows), length, overlap);
        Tensor source = new Tensor(parts[1]);
        return new Windows(new Ragged(parts[0]), source);
    }

    /** As {@link #windows(Object, long, long)}. */
    public static Windows windows(Object rows, int length, int overlap) {
        return windows(rows, (long) length, overlap);
    }

    /**
     * Indexes as {@link Tensor#get(String, Object...)} does, within each row: {@code get(":,
     * -20:")} or {@code get("{}", mask)}. An argument may be rows too.
     *
     * @throws IllegalArgumentException if no uneven axis is left; {@link #getTensor} gives that
     */
    public Ragged get(String index, Object... arguments) {
        return Results.ragged(index(index, arguments), "getTensor()");
    }

    /** As {@link #get(String, Object...)}, with a typed index. */
    public Ragged get(Index index) {
        return Results.ragged(Core.index(this, new Values.Spread(index.items())), "getTensor()");
    }

    /** As {@link #get(String, Object...)}, for an index that leaves no uneven axis: ":, 0". */
    public Tensor getTensor(String index, Object... arguments) {
        return Results.tensor(index(index, arguments), "get()");
    }

    /** As {@link #getTensor(String, Object...)}, with a typed index. */
    public Tensor getTensor(Index index) {
        return Results.tensor(Core.index(this, new Values.Spread(index.items())), "get()");
    }

    private long index(String index, Object[] arguments) {
        return Core.index(this, Operands.index(index, arguments));
    }

    /**
     * Assigns to the part that an index selects, and returns this object.
     *
     * @param value a number, rows of the part's lengths, a tensor or even Java data
     */
    public Ragged set(Object value, String index, Object... arguments) {
        return assign(value, Operands.index(index, arguments));
    }

    /** As {@link #set(Object, String, Object...)}, with a typed index. */
    public Ragged set(Object value, Index index) {
        return assign(value, new Values.Spread(index.items()));
    }

    private Ragged assign(Object value, Values.Spread index) {
        Core.assign(this, index, Operands.data(value));
        return this;
    }

    /** The number of axes, with the one that counts the rows. */
    public int dim() {
        return ((Long) Core.value("Ragged.ndim", this)).intValue();
    }

    /** The number of uneven axes. */
    public int raggedRank() {
        return ((Long) Core.value("Ragged.ragged_rank", this)).intValue();
    }

    /** The number of elements in all rows. */
    public long numel() {
        return (Long) Core.value("Ragged.numel", this);
    }

    /** Where several axes are uneven, what {@link #offsets} points into: all rows' own rows. */
    public Ragged inner() {
        return Results.ragged(Core.handle("Ragged.values", this), "values()");
    }

    /** The same rows over other {@link #inner} rows. A tensor has one item for each of those. */
    public Ragged withValues(Ragged inner) {
        return new Ragged(Core.handle("Ragged.with_values", this, inner));
    }

    /** A new int64 tensor beside the values, with the number of each one's row. */
    public Tensor rowIds() {
        return tensor("row_ids", this);
    }

    /** Where each row starts, then where the last ends, as read-only int64. It closes with this. */
    public Tensor offsets() {
        return part(Core.handle("Ragged.offsets", this));
    }

    /** The length of each row, as read-only int64. */
    public Tensor lengths() {
        return tensor("lengths", this);
    }

    /** A new int64 tensor beside the values, which counts from 0 in each row. */
    public Tensor positions() {
        return tensor("positions", this);
    }

    /** Pads the rows with zeros. For other options, pass them to {@link Batch.Builder#of}. */
    public Batch toBatch() {
        return Batch.of(this);
    }

    @Override
    Ragged another(long handle) {
        return new Ragged(handle);
    }

    @Override
    long fetchValues() {
        return Core.handle("Ragged.flat_values", this);
    }

    @Override
    Ragged rows(Object index) {
        return Results.ragged(Core.index(this, index), "get(long)");
    }

    @Override
    Object toJson() {
        return Json.arraysOf(
                dtype(),
                as -> {
                    try (Ragged cast = to(as)) {
                        return cast.toArray();
                    }
                });
    }

    @JsonCreator
    static Ragged fromJson(Object rows) {
        return of(Json.dataOf(rows), Json.dtypeOf(rows));
    }
}
