package org.ctensor.internal.pack;

import org.ctensor.internal.ffi.Info;

/** Writes rows and their lengths into the draft of a batch. The core pads around them. */
final class PaddedWriter extends Writer {
    private final Draft draft;

    PaddedWriter(Outline outline, Sources sources, Draft draft) {
        super(outline, sources, draft.shape(), draft.address(), draft.dtype());
        this.draft = draft;
    }

    @Override
    long place(int axis, long cell, long length) {
        Outline.expect(axis < outline.extents.length);
        long extent = outline.extents[axis];
        Outline.expect(isUneven(axis) ? length <= extent : length == extent);
        if (draft.lengths(axis) != 0) {
            Window.putLong(draft.lengths(axis) + cell * Long.BYTES, kept(axis, length));
        }
        return cell * shape[axis] + paddingBefore(axis, length);
    }

    @Override
    long kept(int axis, long length) {
        return Math.min(length, shape[axis]);
    }

    @Override
    long skipped(int axis, long length) {
        return draft.cutsLeft(axis) ? length - kept(axis, length) : 0;
    }

    @Override
    boolean isPlain(int axis) {
        return draft.lengths(axis) == 0
                && axis < outline.extents.length
                && !isUneven(axis)
                && shape[axis] == outline.extents[axis];
    }

    /** How far a row has moved depends on its length, so this follows the path through the data. */
    @Override
    long[] pathTo(long position, Object data, Sources sources) {
        long[] path = super.pathTo(position, data, sources);
        Object node = data;
        for (int axis = 0; axis < path.length; ) {
            if (node instanceof Object[] items) {
                long index = unshift(path, axis++, items.length);
                Outline.expect(0 <= index && index < items.length);
                node = items[(int) index];
            } else if (Nodes.flatTypeOf(node) != null) {
                unshift(path, axis++, Nodes.flatLengthOf(node));
            } else if (Nodes.tensorOf(node) != 0) {
                long[] sizes = Info.of(Nodes.tensorOf(node)).shape();
                Outline.expect(axis + sizes.length == path.length);
                for (long size : sizes) {
                    unshift(path, axis++, size);
                }
            } else {
                Outline.expect(!Nodes.isPlain(node));
                node = sources.plain(node);
            }
        }
        return path;
    }

    private long unshift(long[] path, int axis, long length) {
        return path[axis] += skipped(axis, length) - paddingBefore(axis, length);
    }

    private long paddingBefore(int axis, long length) {
        return draft.padsLeft(axis) ? shape[axis] - kept(axis, length) : 0;
    }

    private boolean isUneven(int axis) {
        return (outline.unevenAxes >>> axis & 1) != 0;
    }
}
