package org.ctensor.internal.pack;

import org.ctensor.internal.ffi.Shapes;

import java.util.Arrays;

/** Writes rows end to end along axis 1, and where each of them ends. */
final class RaggedWriter extends Writer {
    private final long ends;
    private long used;

    RaggedWriter(Outline outline, Sources sources, Draft draft) {
        super(outline, sources, outline.extents, draft.address(), draft.dtype());
        ends = draft.lengths(1);
    }

    @Override
    void write(Object data) {
        super.write(data);
        Outline.expect(used == outline.totalLength);
    }

    @Override
    long place(int axis, long cell, long length) {
        if (axis != 1) {
            Outline.expect(length == shape[axis]);
            return cell * length;
        }
        Outline.expect(length <= outline.totalLength - used);
        used += length;
        Window.putLong(ends + cell * Long.BYTES, used);
        return used - length;
    }

    @Override
    boolean isPlain(int axis) {
        return axis != 1;
    }

    @Override
    long[] pathTo(long position, Object data, Sources sources) {
        long[] asOneRow = Arrays.copyOf(shape, shape.length);
        asOneRow[1] = outline.totalLength;
        long[] path = Shapes.indexOf(position, asOneRow);
        long start = 0;
        for (long end; (end = Window.getLong(ends + path[0] * Long.BYTES)) <= path[1]; path[0]++) {
            start = end;
        }
        path[1] -= start;
        return path;
    }
}
