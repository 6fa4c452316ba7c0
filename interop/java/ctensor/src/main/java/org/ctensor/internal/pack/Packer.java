package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.ShapeException;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.call.Values;
import org.ctensor.internal.ffi.DTypes;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Shapes;
import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.memory.Collector;
import org.ctensor.internal.memory.Segments;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.function.ToLongFunction;

/**
 * Turns nested Java data into tensors. Each method gives a handle that the caller must release. A
 * null dtype stands for that of the elements.
 */
public final class Packer {
    private static final int NO_AXIS = 0;
    private static final int EVERY_AXIS = -1;
    private static final int EVERY_DTYPE = -1;

    /** A larger size may overflow, and the measurer may find a better reason to refuse it. */
    private static final double LARGEST_GUESS = 0x1p56;

    /** An assigned value with more elements is compared with its place before it is copied. */
    private static final int LARGE_VALUE = 1 << 20;

    private Packer() {}

    /** Packs even data. Python's comes with a parcel; the result is 0 if it went into that. */
    public static long dense(Object given, DType dtype, Sources sources, Parcel parcel) {
        Collector.admit();
        Object data = sources.root(given, dtype, true);
        if (data instanceof StreamedRows.Finished finished) {
            return finished.tensor();
        } else if (data instanceof CoreData held) {
            return Core.handle("tensor:dtype,null_value", held.handle(), dtype, sources.nullValue);
        }
        // Most data is as its first row suggests, and is then read only once.
        sources.isOnePass = true;
        Outline guess = Outline.guess(data, sources);
        if (guess != null && Shapes.numel(guess.extents) < LARGEST_GUESS) {
            try {
                guess.dtypes = dtype == null ? guess.dtypes : EVERY_DTYPE;
                return dense(data, dtype, sources, parcel, guess);
            } catch (Misfit | OutOfMemoryError wrongGuess) {
                // The measurer finds the fault, or the true dtype. Too large a size fails again.
            } finally {
                sources.isOnePass = false;
            }
        }
        sources.isOnePass = false;
        return denseOrChanged(
                data, dtype, sources, parcel, Measurer.measure(data, sources, NO_AXIS));
    }

    /**
     * Packs the value of an assignment, whose tensor and index are the arguments of {@link
     * Core#index}. Boxes are cast once, to that tensor's dtype; the core casts arrays.
     */
    public static long assigned(Object given, Sources sources, Object[] place) {
        DType ofPlace = Info.of(Nodes.tensorOf(place[0])).dtype();
        Object data = sources.root(given, ofPlace, false);
        if (data instanceof CoreData) {
            return dense(data, null, sources, null);
        }
        Outline outline = Measurer.measure(data, sources, NO_AXIS);
        if (Shapes.numel(outline.extents) > LARGE_VALUE) {
            requireRoom(outline.extents, place);
        }
        boolean isArray = !outline.hasBoxes && Integer.bitCount(outline.dtypes) == 1;
        DType dtype = isArray ? null : ofPlace;
        return denseOrChanged(data, dtype, sources, null, outline);
    }

    private static void requireRoom(long[] shape, Object[] place) {
        if (Shapes.numel(shape) <= Info.of(Nodes.tensorOf(place[0])).numel()) {
            return;
        }
        try (Handle selected = new Handle(Core.index(place))) {
            Info room = Info.of(selected.value());
            if (Shapes.numel(shape) > room.numel()) {
                throw new ShapeException(
                        "a value of shape %s does not fit a place of shape %s"
                                .formatted(Arrays.toString(shape), Arrays.toString(room.shape())));
            }
        }
    }

    private static long denseOrChanged(
            Object data, DType dtype, Sources sources, Parcel parcel, Outline outline) {
        try {
            return dense(data, dtype, sources, parcel, outline);
        } catch (Misfit misfit) {
            throw changed();
        }
    }

    private static long dense(
            Object data, DType asked, Sources sources, Parcel parcel, Outline outline) {
        DType dtype = asked != null ? asked : outline.dtypes == 0 ? DType.FLOAT32 : outline.dtype();
        long[] address = {parcel == null ? 0 : parcel.reserve(dtype, outline.extents)};
        long tensor = address[0] != 0 ? 0 : Table.empty(dtype.ordinal(), outline.extents, address);
        try {
            new DenseWriter(outline, sources, address[0], dtype).write(data);
            return tensor;
        } catch (Throwable failure) {
            Table.release(tensor);
            throw failure;
        }
    }

    /** Copies a flat array, a buffer or a segment. Bytes are read as elements of the dtype. */
    public static long blob(Object source, DType asked, long[] shape) {
        Object blob = Segments.isSegment(source) ? Segments.bytesOf(source) : source;
        Primitive type = Nodes.flatTypeOf(blob);
        if (type == null) {
            throw new IllegalArgumentException(
                    "a blob is a flat primitive array, an NIO buffer or a MemorySegment");
        }
        DType dtype = asked == null ? type.dtype : asked;
        if (type != Primitives.BYTE && dtype != type.dtype) {
            throw new IllegalArgumentException(
                    ("the blob holds %s, not DType.%s; Tensor.of(data, dtype) casts its values, and"
                                    + " view(dtype) reads a tensor's bits as another type")
                            .formatted(type.arrayClass.getComponentType(), dtype.name()));
        }
        if (blob instanceof ByteBuffer bytes
                && dtype.itemSize() > 1
                && bytes.order() != ByteOrder.nativeOrder()) {
            throw new IllegalArgumentException(
                    "raw bytes are read in ByteOrder.nativeOrder(), but the buffer has another"
                            + " order; set that one if it is right, or pass a view such as"
                            + " asFloatBuffer()");
        }
        long count = Shapes.elementsIn((long) Nodes.flatLengthOf(blob) << type.sizeBits, dtype);
        return rawRows(new Object[] {blob}, type, dtype, Shapes.holding(count, shape));
    }

    /** Copies the bits of a flat array as elements of another dtype of the same size. */
    static long rawRow(Object array, DType dtype) {
        Primitive type = Nodes.flatTypeOf(array);
        return rawRows(new Object[] {array}, type, dtype, Nodes.flatLengthOf(array));
    }

    /** Copies the bits of flat rows of one length into a shape that they fill. */
    static long rawRows(Object[] rows, Primitive type, DType dtype, long... shape) {
        Collector.admit();
        long[] address = new long[1];
        long tensor = Table.empty(dtype.ordinal(), shape, address);
        long bytes = (long) Shapes.numel(shape) * dtype.itemSize();
        Outline outline = new Outline();
        outline.extents = new long[] {rows.length, (bytes >> type.sizeBits) / rows.length};
        outline.dtypes = EVERY_DTYPE;
        try {
            new DenseWriter(outline, new Sources(), address[0], type.dtype).write(rows);
            return tensor;
        } catch (RuntimeException | Error failure) {
            throw abandon(failure, tensor);
        }
    }

    /** Packs rows of any lengths into a batch. A null padding has every default. */
    public static long padded(Object given, Padding padding, Sources sources) {
        Collector.admit();
        Object data = sources.root(given, padding == null ? null : padding.dtypeOfResult(), false);
        if (sources.itemShape != null && padding != null) {
            padding.requireAxis1(sources.itemShape.length + 2);
        }
        if (data instanceof CoreData held) {
            boolean isAsItIs = sources.nullValue == null && sources.itemShape == null;
            Handle rows =
                    isAsItIs ? held.handle() : sources.own(ragged(held, sources.dtype, sources));
            return padded(rows.value(), padding == null ? new Padding() : padding);
        }
        long flat = sources.itemShape == null ? FlatRows.tryPad(data, padding) : 0;
        if (flat != 0) {
            return flat;
        }
        return measured(
                data,
                sources,
                EVERY_AXIS,
                padding == null || padding.writesEveryItem(),
                outline -> pad(data, padding, sources, outline));
    }

    /**
     * Measures and writes. Boxes lie all over the heap, so a first try leaves it to the writer to
     * read them, which checks each anyway.
     */
    private static long measured(
            Object data,
            Sources sources,
            int axesThatMayVary,
            boolean mayHurry,
            ToLongFunction<Outline> write) {
        Outline outline = null;
        try {
            outline = Measurer.measure(data, sources, axesThatMayVary, mayHurry);
            return write.applyAsLong(outline);
        } catch (IllegalArgumentException | ConcurrentModificationException failure) {
            if (outline == null || !outline.isHasty) {
                throw failure;
            }
        }
        return write.applyAsLong(Measurer.measure(data, sources, axesThatMayVary));
    }

    private static long pad(Object data, Padding padding, Sources sources, Outline outline) {
        Draft draft = new Draft(Table.MAX_DIMS);
        if (padding == null) {
            Table.openBatch(outline.words(false), null, 0, draft.words);
        } else {
            long[] measured = outline.words(padding.dtype != null || padding.out != null);
            try (Values options = padding.encode()) {
                Table.openBatch(measured, options.words(), options.size(), draft.words);
            }
        }
        try {
            new PaddedWriter(outline, sources, draft).write(data);
        } catch (RuntimeException | Error failure) {
            throw abandon(failure, draft.handles());
        }
        return draft.finish();
    }

    /** Pads rows that the core already holds. */
    private static long padded(long rows, Padding padding) {
        Collector.admit();
        try (Values options = padding.encode()) {
            return Table.pad(rows, options.words(), options.size());
        }
    }

    /** Packs rows end to end. */
    public static long ragged(Object given, DType dtype, Sources sources) {
        Collector.admit();
        Object data = sources.root(given, dtype, false);
        if (data instanceof CoreData held) {
            return Core.handle(
                    "ragged:dtype,null_value,item_shape",
                    held.handle(),
                    dtype,
                    sources.nullValue,
                    sources.itemShape);
        }
        long flat = sources.itemShape == null ? FlatRows.tryJoin(data, dtype) : 0;
        return flat != 0
                ? flat
                : measured(data, sources, EVERY_AXIS, true, it -> ragged(data, dtype, sources, it));
    }

    /**
     * Every axis up to the last uneven one gets offsets. The core's draft has those of the last.
     */
    private static long ragged(Object data, DType dtype, Sources sources, Outline outline) {
        int last = Math.max(1, Integer.SIZE - 1 - Integer.numberOfLeadingZeros(outline.unevenAxes));
        Draft draft = new Draft(Table.MAX_DIMS);
        Table.openRagged(outline.words(dtype != null, last), DTypes.codeOf(dtype), draft.words);
        long rows = draft.finish();
        try {
            long[] ends = new long[last + 1];
            Handle[] offsets = new Handle[last];
            for (int axis = 1; axis < last; axis++) {
                long[] address = new long[1];
                long[] shape = {outline.totals[axis - 1] + 1};
                offsets[axis] = sources.own(Table.empty(DType.INT64.ordinal(), shape, address));
                Window.putLong(address[0], 0);
                ends[axis] = address[0] + Long.BYTES;
            }
            ends[last] = draft.lengths(1);
            new RaggedWriter(outline, sources, draft.address(), draft.dtype(), ends).write(data);
            for (int axis = last - 1; axis > 0; axis--) {
                long inner = rows;
                rows = Core.handle("Ragged", new Handle(inner), offsets[axis]);
                Table.release(inner);
            }
            return rows;
        } catch (RuntimeException | Error failure) {
            throw abandon(failure, rows);
        }
    }

    /** Releases what a failed writer was filling, and gives or throws the error for the user. */
    private static RuntimeException abandon(Throwable failure, long... handles) {
        Table.releaseAll(handles, handles.length);
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof Misfit ? changed() : (RuntimeException) failure;
    }

    private static ConcurrentModificationException changed() {
        return new ConcurrentModificationException("data changed while it was read");
    }
}
