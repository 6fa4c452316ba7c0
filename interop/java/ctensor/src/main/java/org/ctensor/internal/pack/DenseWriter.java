package org.ctensor.internal.pack;

import org.ctensor.DType;

/** Writes even data, which fills its tensor. */
final class DenseWriter extends Writer {
    DenseWriter(Outline outline, Sources sources, long address, DType dtype) {
        super(outline, sources, outline.extents, address, dtype);
    }

    @Override
    long place(int axis, long cell, long length) {
        Outline.expect(length == shape[axis]);
        return cell * length;
    }

    @Override
    boolean isPlain(int axis) {
        return true;
    }
}
