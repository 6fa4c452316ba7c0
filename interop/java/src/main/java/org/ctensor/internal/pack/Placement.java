package org.ctensor.internal.pack;

import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.memory.Window;

/**
 * Says where each row goes in a tensor, and refuses a row that the {@link Outline} did not foresee.
 *
 * <p>The cell of a node at depth d is its row-major position among the first d axes. So the items
 * of a row have adjacent cells, and the cell of a number is its position in memory.
 */
class Placement {
    /** The size of each axis in the tensor. */
    final long[] shape;

    /** Places even data, which fills its tensor. */
    Placement(long[] shape) {
        this.shape = shape;
    }

    /** Checks and records a row's length, and gives the cell of its first item that is kept. */
    long place(int axis, long cell, long length) {
        Outline.expect(length == shape[axis]);
        return cell * length;
    }

    /** How many of a row's items are kept. */
    long kept(int axis, long length) {
        return length;
    }

    /** How many of a row's first items are left out. */
    long skipped(int axis, long length) {
        return 0;
    }

    /** Whether all rows on an axis fill it, and need no record. */
    boolean isPlain(int axis) {
        return true;
    }

    /** Checks what can be checked only after the last row. */
    void finish() {}

    /** Places rows in the parts of a {@code Frame}, and stores their lengths there. */
    static final class Padded extends Placement {
        private final Outline outline;
        private final long[] lengthsAddresses;
        private final int recordedAxes;
        private final boolean padsLeft;
        private final boolean cutsLeft;

        Padded(Outline outline, Info[] parts, boolean padsLeft, boolean cutsLeft) {
            super(parts[0].shape());
            this.outline = outline;
            this.padsLeft = padsLeft;
            this.cutsLeft = cutsLeft;
            lengthsAddresses = new long[shape.length];
            int recorded = 0;
            for (int i = 1; i < parts.length; i++) {
                int axis = parts[i].rank();
                lengthsAddresses[axis] = parts[i].address();
                recorded |= 1 << axis;
            }
            recordedAxes = recorded;
        }

        @Override
        long place(int axis, long cell, long length) {
            Outline.expect(axis < outline.extents().length);
            long extent = outline.extents()[axis];
            boolean uneven = (outline.unevenAxes() >>> axis & 1) != 0;
            Outline.expect(uneven ? length <= extent : length == extent);
            long kept = kept(axis, length);
            if (isRecorded(axis)) {
                Window.putLong(lengthsAddresses[axis] + cell * Long.BYTES, kept);
            }
            return cell * shape[axis] + (axis == 1 && padsLeft ? shape[axis] - kept : 0);
        }

        @Override
        long kept(int axis, long length) {
            return Math.min(length, shape[axis]);
        }

        @Override
        long skipped(int axis, long length) {
            return axis == 1 && cutsLeft ? length - kept(axis, length) : 0;
        }

        @Override
        boolean isPlain(int axis) {
            return !isRecorded(axis)
                    && axis < outline.extents().length
                    && shape[axis] == outline.extents()[axis];
        }

        private boolean isRecorded(int axis) {
            return (recordedAxes >>> axis & 1) != 0;
        }
    }

    /** Places rows end to end along axis 1, and stores their offsets. */
    static final class EndToEnd extends Placement {
        private final long offsetsAddress;
        private final long total;
        private long used;

        EndToEnd(Outline outline, long offsetsAddress) {
            super(outline.extents());
            this.offsetsAddress = offsetsAddress;
            total = outline.totalLength();
            Window.putLong(offsetsAddress, 0);
        }

        @Override
        long place(int axis, long cell, long length) {
            if (axis != 1) {
                return super.place(axis, cell, length);
            }
            Outline.expect(length <= total - used);
            used += length;
            Window.putLong(offsetsAddress + (cell + 1) * Long.BYTES, used);
            return used - length;
        }

        @Override
        boolean isPlain(int axis) {
            return axis != 1;
        }

        @Override
        void finish() {
            Outline.expect(used == total);
        }
    }
}
