package org.ctensor.internal.pack;

import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.memory.Collector;

import java.lang.reflect.Array;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes the members of records that are primitives, or primitive arrays of one length, with no box
 * and no measuring. It takes a few records at a time through all members, while they are in the
 * cache.
 */
public final class RecordWriter {
    /** One member of all the records. */
    public static final class Lane {
        private final Accessor accessor;
        private final Object[] owners;
        private final Primitive type;
        private long address;
        private long tensor;

        // Only for arrays.
        private Draft draft;
        private Sink sink;
        private int width;

        private Lane(Accessor accessor, Object[] owners, Primitive type) {
            this.accessor = accessor;
            this.owners = owners;
            this.type = type;
        }

        /** Hands over the tensor or the batch. Gives 0 if the rows turned out uneven. */
        public long take() {
            Draft finishing = draft;
            long result = tensor;
            draft = null;
            tensor = 0;
            return finishing == null ? result : finishing.finish();
        }

        private void abandon() {
            long[] handles = draft == null ? new long[] {tensor} : draft.handles();
            if (draft != null || tensor != 0) {
                Table.releaseAll(handles, handles.length);
            }
            draft = null;
            tensor = 0;
        }
    }

    private final List<Lane> lanes = new ArrayList<>();
    private int count;
    private Object[] rows;

    /** Gives null for a member or for options that need the whole packer. */
    public Lane add(Accessor accessor, Object[] owners, Padding padding) {
        Class<?> declared = accessor.type();
        Primitive type =
                Primitive.ofArray(declared.isPrimitive() ? declared.arrayType() : declared);
        if (type == null) {
            return null;
        }
        if (lanes.isEmpty()) {
            Collector.admit();
            count = owners.length;
        }
        Lane lane = new Lane(accessor, owners, type);
        if (declared.isPrimitive()) {
            long[] address = new long[1];
            lane.tensor = Table.empty(type.dtype.ordinal(), new long[] {count}, address);
            lane.address = address[0];
        } else if (!padding.keeps(type.dtype) || padding.hasSizes() || !open(lane, padding)) {
            return null;
        }
        lanes.add(lane);
        return lane;
    }

    private boolean open(Lane lane, Padding padding) {
        lane.width = widthAt(lane, 0);
        if (lane.width <= 0
                || widthAt(lane, count / 2) != lane.width
                || widthAt(lane, count - 1) != lane.width) {
            return false;
        }
        Draft draft = new Draft(2);
        long[] outline = Outline.ofRows(lane.type.dtype, false, count, lane.width, 0);
        long[] options = padding.words();
        Table.openBatch(outline, options, options.length, draft.words);
        lane.draft = draft;
        lane.sink = new Sink(draft.address(), lane.type.dtype);
        rows = rows == null ? new Object[Math.min(count, Primitive.RUN)] : rows;
        return true;
    }

    private static int widthAt(Lane lane, int index) {
        Object row = lane.accessor.get(lane.owners[index]);
        return row == null ? -1 : Array.getLength(row);
    }

    public void write() {
        for (int from = 0, to; from < count; from = to) {
            to = from + Math.min(count - from, Primitive.RUN);
            for (Lane lane : lanes) {
                if (lane.tensor != 0) {
                    long address = lane.address + ((long) from << lane.type.sizeBits);
                    Window window = Window.at(address);
                    int index = window.indexOf(address, lane.type);
                    lane.accessor.numbers(lane.owners, from, to, window.view(lane.type), index);
                } else if (lane.draft != null && !writeRows(lane, from, to)) {
                    lane.abandon();
                }
            }
        }
    }

    private boolean writeRows(Lane lane, int from, int to) {
        lane.accessor.objects(lane.owners, from, to, rows);
        for (int done = 0, stop; done < to - from; done = stop) {
            long position = (long) (from + done) * lane.width;
            stop = lane.sink.putRows(position, lane.type, rows, done, to - from, lane.width);
            if (stop == done) {
                return false;
            }
        }
        if (lane.draft.lengths(1) != 0) {
            long address = lane.draft.lengths(1) + (long) from * Long.BYTES;
            Window window = Window.at(address);
            LongBuffer lengths = (LongBuffer) window.view(Primitives.LONG);
            int first = window.indexOf(address, Primitives.LONG);
            for (int i = 0; i < to - from; i++) {
                lengths.put(first + i, lane.width);
            }
        }
        return true;
    }

    /** Releases what was not taken. */
    public void close() {
        lanes.forEach(Lane::abandon);
    }
}
