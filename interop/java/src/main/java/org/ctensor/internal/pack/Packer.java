package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.ShapeException;
import org.ctensor.internal.ffi.Core;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Interpreter;
import org.ctensor.internal.ffi.Table;

import java.util.Arrays;
import java.util.ConcurrentModificationException;

/** Turns nested Java data into tensors. Each method gives handles that the caller must release. */
public final class Packer {
    private static final int NO_AXIS = 0;
    private static final int AXIS_1 = 1 << 1;
    private static final int EVERY_AXIS = -1;
    private static final int EVERY_DTYPE = -1;

    private Packer() {}

    /** Packs even data; a null dtype stands for that of the elements. */
    public static long dense(Object data, DType dtype) {
        Interpreter.require();
        return dense(data, dtype, null);
    }

    /** Python's data comes with a parcel. Gives 0 for data that went into it. */
    public static long dense(Object data, DType dtype, Parcel parcel) {
        // Most data is as its first row suggests, and is then read only once.
        Outline guess = Outline.guess(data);
        if (guess != null) {
            try {
                return dense(data, dtype, guess, parcel);
            } catch (Misfit | ShapeException | OutOfMemoryError wrongGuess) {
                // The scan finds the fault, or the true dtype. Too large a size fails again.
            }
        }
        Outline outline = Measurer.of(data, NO_AXIS);
        try {
            return dense(data, dtype, outline, parcel);
        } catch (Misfit misfit) {
            throw changed();
        }
    }

    private static long dense(Object data, DType asked, Outline outline, Parcel parcel) {
        long[] shape = outline.extents();
        DType dtype = outline.dtype(asked);
        int allowed = allowed(asked, outline);
        long[] address = {parcel == null ? 0 : parcel.reserve(dtype, shape)};
        long tensor = address[0] != 0 ? 0 : Table.empty(dtype.ordinal(), shape, address);
        try {
            if (parcel != null && tensor != 0 && SharedCopy.suits(data, shape, dtype)) {
                new SharedCopy((Object[]) data, shape, address[0], dtype, allowed).run();
            } else {
                Copier.copy(data, new Placement(shape), address[0], dtype, allowed);
            }
            return tensor;
        } catch (Throwable failure) {
            Table.release(tensor);
            throw failure;
        }
    }

    /** Packs data with the options of a {@code Padding}, and gives the {@code Batch}. */
    public static long padded(Object data, DType asked, long padding) {
        Outline outline = Measurer.of(data, EVERY_AXIS);
        Handle options = new Handle(padding);
        boolean padsLeft = (Boolean) Core.value("_core.frame.Padding.pads_left", options);
        boolean cutsLeft = (Boolean) Core.value("_core.frame.Padding.cuts_left", options);
        try (Handle frame = newFrame(options, outline, asked)) {
            Object[] parts = (Object[]) Core.value("_core.frame.Frame.parts", frame);
            try {
                // The frame owns its parts, and so keeps these addresses valid.
                Info[] infos = new Info[parts.length];
                Arrays.setAll(infos, i -> Info.of(((Handle) parts[i]).value()));
                Placement placement = new Placement.Padded(outline, infos, padsLeft, cutsLeft);
                Info values = infos[0];
                Copier.copy(
                        data, placement, values.address(), values.dtype(), allowed(asked, outline));
            } catch (Misfit misfit) {
                throw changed();
            } finally {
                Handle.closeAll(parts);
            }
            return Core.handle("_core.frame.Frame.finish", frame);
        }
    }

    private static Handle newFrame(Handle padding, Outline outline, DType asked) {
        return new Handle(
                Core.handle(
                        "_core.frame.Frame",
                        padding,
                        outline.extents(),
                        Integer.toUnsignedLong(outline.unevenAxes()),
                        outline.dtype(asked),
                        outline.longestRow()));
    }

    /** Packs rows end to end, and gives the values and the offsets. */
    public static long[] ragged(Object data, DType asked) {
        Interpreter.require();
        Outline outline = Measurer.of(data, AXIS_1);
        long[] extents = outline.extents();
        if (Arrays.equals(extents, new long[1])) {
            extents = new long[2];
            outline = new Outline(extents, 0, outline.dtypes(), 0, 0);
        } else if (extents.length < 2) {
            throw new ShapeException("ragged data needs rows, but this has rank " + extents.length);
        }
        long[] shape = Arrays.copyOfRange(extents, 1, extents.length);
        shape[0] = outline.totalLength();
        DType dtype = outline.dtype(asked);
        long[] address = new long[1];
        long[] handles = {
            0, Table.empty(DType.INT64.ordinal(), new long[] {extents[0] + 1}, address)
        };
        try {
            Placement placement = new Placement.EndToEnd(outline, address[0]);
            handles[0] = Table.empty(dtype.ordinal(), shape, address);
            Copier.copy(data, placement, address[0], dtype, allowed(asked, outline));
            return handles;
        } catch (RuntimeException | Error failure) {
            Table.releaseAll(handles, handles.length);
            if (failure instanceof Misfit) {
                throw changed();
            }
            throw failure;
        }
    }

    private static int allowed(DType asked, Outline outline) {
        return asked == null ? outline.dtypes() : EVERY_DTYPE;
    }

    private static ConcurrentModificationException changed() {
        return new ConcurrentModificationException("data changed while it was read");
    }
}
