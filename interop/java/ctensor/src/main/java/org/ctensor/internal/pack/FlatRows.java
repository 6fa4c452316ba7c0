package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.ffi.Table;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.LongBuffer;

/**
 * Pads or joins the usual data, an array of primitive arrays of one type that need no cast. For a
 * few rows, the walk that serves all other data would cost more than the copy.
 */
final class FlatRows {
    private FlatRows() {}

    /** Gives 0 for any other data. A null padding has every default. */
    static long tryPad(Object data, Padding padding) {
        if (!(data instanceof Object[] rows) || rows.length == 0) {
            return 0;
        }
        Object first = rows[0];
        Primitive type = first == null ? null : Primitive.ofArray(first.getClass());
        if (type == null || (padding != null && !padding.keeps(type.dtype))) {
            return 0;
        }
        int longest = 0;
        int longestRow = 0;
        for (int i = 0; i < rows.length; i++) {
            int length = lengthOf(rows[i], type);
            if (length < 0) {
                return 0;
            } else if (length > longest) {
                longest = length;
                longestRow = i;
            }
        }
        if (longest == 0) {
            return 0;
        }
        Draft draft = new Draft(2);
        long[] options = padding == null ? null : padding.words();
        int dtype = type.dtype.ordinal();
        Table.openRows(dtype, rows.length, longest, longestRow, options, draft.words);
        boolean isWritten = false;
        try {
            isWritten = write(rows, type, longest, draft);
        } finally {
            if (!isWritten) {
                Table.releaseAll(draft.handles(), 2);
            }
        }
        return isWritten ? draft.finish() : 0;
    }

    /** Gives 0 for any other data. */
    static long tryJoin(Object data, DType dtype) {
        if (!(data instanceof Object[] rows) || rows.length == 0) {
            return 0;
        }
        Object first = rows[0];
        Primitive type = first == null ? null : Primitive.ofArray(first.getClass());
        if (type == null || (dtype != null && dtype != type.dtype)) {
            return 0;
        }
        long total = 0;
        int longest = 0;
        for (Object row : rows) {
            int length = lengthOf(row, type);
            if (length < 0) {
                return 0;
            }
            total += length;
            longest = Math.max(longest, length);
        }
        if (Math.max(total, rows.length) > Window.REACH) {
            return 0;
        }
        Draft draft = new Draft(2);
        int code = type.dtype.ordinal();
        Table.openRagged(
                Outline.ofRows(type.dtype, true, rows.length, longest, total), code, draft.words);
        boolean isWritten = false;
        try {
            isWritten = join(rows, type, (int) total, draft);
        } finally {
            if (!isWritten) {
                Table.releaseAll(draft.handles(), 2);
            }
        }
        return isWritten ? draft.finish() : 0;
    }

    /** Gives false if another thread changed the rows. */
    private static boolean join(Object[] rows, Primitive type, int total, Draft draft) {
        Window window = Window.at(draft.address());
        Buffer values = window.view(type);
        int start = window.indexOf(draft.address(), type);
        window = Window.at(draft.lengths(1));
        LongBuffer ends = (LongBuffer) window.view(Primitives.LONG);
        int firstEnd = window.indexOf(draft.lengths(1), Primitives.LONG);
        int used = 0;
        for (int i = 0; i < rows.length; i++) {
            Object row = rows[i];
            int length = lengthOf(row, type);
            if (length < 0 || length > total - used) {
                return false;
            }
            type.put(values, start + used, row, 0, length);
            ends.put(firstEnd + i, used += length);
        }
        return used == total;
    }

    /** Gives -1 for a row of another type. */
    private static int lengthOf(Object row, Primitive type) {
        return row != null && row.getClass() == type.arrayClass ? Array.getLength(row) : -1;
    }

    /** Gives false if one window cannot reach it all, or if another thread changed the rows. */
    private static boolean write(Object[] rows, Primitive type, int longest, Draft draft) {
        if (Math.max(draft.size(1), 1) * rows.length > Window.REACH) {
            return false;
        }
        int width = (int) draft.size(1);
        Window window = Window.at(draft.address());
        Buffer values = window.view(type);
        int line = window.indexOf(draft.address(), type);
        window = Window.at(draft.lengths(1));
        LongBuffer lengths = (LongBuffer) window.view(Primitives.LONG);
        int firstLength = window.indexOf(draft.lengths(1), Primitives.LONG);
        boolean padsLeft = draft.padsLeft(1);
        boolean cutsLeft = draft.cutsLeft(1);
        for (int i = 0; i < rows.length; i++, line += width) {
            Object row = rows[i];
            int length = lengthOf(row, type);
            if (length < 0 || length > longest) {
                return false;
            }
            int kept = Math.min(length, width);
            lengths.put(firstLength + i, kept);
            int start = padsLeft ? line + width - kept : line;
            type.put(values, start, row, cutsLeft ? length - kept : 0, kept);
        }
        return true;
    }
}
