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

/**
 * Turns nested Java data into tensors. Each method gives a handle that the caller must release. A
 * null dtype stands for that of the elements.
 */
public final class Packer {
    private static final int NO_AXIS = 0;
    private static final int AXIS_1 = 1 << 1;
    private static final int EVERY_AXIS = -1;
    private static final int EVERY_DTYPE = -1;

    /** A larger size may overflow, and the measurer may find a better reason to refuse it. */
    private static final double LARGEST_GUESS = 0x1p56;

    /** An assigned value with more elements is compared with its place before it is copied. */
    private static final int LARGE_VALUE = 1 << 20;

    private Packer() {}

    /** Packs even data. Python's comes with a parcel; the result is 0 if it went into that. */
    public static long dense(Object data, DType dtype, Sources sources, Parcel parcel) {
        Collector.admit();
        // Most data is as its first row suggests, and is then read only once.
        Outline guess = Outline.guess(data);
        if (guess != null && Shapes.numel(guess.extents) < LARGEST_GUESS) {
            try {
                guess.dtypes = dtype == null ? guess.dtypes : EVERY_DTYPE;
                return dense(data, dtype, sources, parcel, guess);
            } catch (Misfit | OutOfMemoryError wrongGuess) {
                // The measurer finds the fault, or the true dtype. Too large a size fails again.
            }
        }
        return denseOrChanged(
                data, dtype, sources, parcel, Measurer.measure(data, sources, NO_AXIS));
    }

    /**
     * Packs the value of an assignment, whose tensor and index are the arguments of {@link
     * Core#index}. Boxes are cast once, to that tensor's dtype; the core casts arrays.
     */
    public static long assigned(Object data, Sources sources, Object[] place) {
        Outline outline = Measurer.measure(data, sources, NO_AXIS);
        if (Shapes.numel(outline.extents) > LARGE_VALUE) {
            requireRoom(outline.extents, place);
        }
        boolean isArray = !outline.hasBoxes && Integer.bitCount(outline.dtypes) == 1;
        DType dtype = isArray ? null : Info.of(Nodes.tensorOf(place[0])).dtype();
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
    public static long padded(Object data, Padding padding, Sources sources) {
        Collector.admit();
        long flat = FlatRows.tryPad(data, padding);
        return flat != 0 ? flat : padAny(data, padding, sources);
    }

    private static long padAny(Object data, Padding padding, Sources sources) {
        Outline outline = Measurer.measure(data, sources, EVERY_AXIS);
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
    public static long padded(long rows, Padding padding) {
        Collector.admit();
        try (Values options = padding.encode()) {
            return Table.pad(rows, options.words(), options.size());
        }
    }

    /** Packs rows end to end. */
    public static long ragged(Object data, DType dtype, Sources sources) {
        Collector.admit();
        Outline outline = Measurer.measure(data, sources, AXIS_1);
        Draft draft = new Draft(Table.MAX_DIMS);
        Table.openRagged(outline.words(dtype != null), DTypes.codeOf(dtype), draft.words);
        try {
            new RaggedWriter(outline, sources, draft).write(data);
            return draft.finish();
        } catch (RuntimeException | Error failure) {
            throw abandon(failure, draft.handles());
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
