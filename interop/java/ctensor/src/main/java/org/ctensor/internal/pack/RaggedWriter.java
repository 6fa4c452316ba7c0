package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.ffi.Shapes;

import java.util.Arrays;

/** Writes rows end to end along their uneven axes, and for each of those where its rows end. */
final class RaggedWriter extends Writer {
    /** By axis, from 1 to the last uneven one. */
    private final long[] ends;

    private final long[] used;

    RaggedWriter(Outline outline, Sources sources, long address, DType dtype, long[] ends) {
        super(outline, sources, outline.extents, address, dtype);
        this.ends = ends;
        used = new long[ends.length];
    }

    @Override
    void write(Object data) {
        super.write(data);
        Outline.expect(Arrays.equals(used, 1, used.length, outline.totals, 1, used.length));
    }

    @Override
    long place(int axis, long cell, long length) {
        if (isPlain(axis)) {
            Outline.expect(length == shape[axis]);
            return cell * length;
        }
        Outline.expect(length <= outline.totals[axis] - used[axis]);
        used[axis] += length;
        Window.putLong(ends[axis] + cell * Long.BYTES, used[axis]);
        return used[axis] - length;
    }

    @Override
    boolean isPlain(int axis) {
        return axis == 0 || axis >= ends.length;
    }

    @Override
    long[] pathTo(long position, Object data, Sources sources) {
        int last = ends.length - 1;
        long[] asOneRow = shape.clone();
        Arrays.fill(asOneRow, 0, last, 1);
        asOneRow[last] = outline.totals[last];
        long[] path = Shapes.indexOf(position, asOneRow);
        for (int axis = last; axis > 0; axis--) {
            long start = 0;
            long row = 0;
            for (long end;
                    (end = Window.getLong(ends[axis] + row * Long.BYTES)) <= path[axis];
                    row++) {
                start = end;
            }
            path[axis] -= start;
            path[axis - 1] = row;
        }
        return path;
    }
}
