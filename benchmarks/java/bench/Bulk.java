package bench;

import org.bytedeco.javacpp.FloatPointer;
import org.ctensor.DType;
import org.ctensor.Tensor;

import sun.misc.Unsafe;

import java.lang.reflect.Field;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicLong;

/** The generic packer beside loops that know their one shape. Each takes fresh native memory. */
final class Bulk {
    static final Unsafe UNSAFE = unsafe();
    private static final long FLOATS = Unsafe.ARRAY_FLOAT_BASE_OFFSET;
    private static final Executor SECOND_THREAD = new ForkJoinPool(1);
    private static final long BYTES_EACH = 128 << 20;

    private final int[] sizes;
    private final Object data;
    private final Tensor tensor;
    private final long bytes;
    private final FloatPointer filled;
    private final FloatPointer spare;
    private final AtomicLong batchesLeft = new AtomicLong();

    // These are made in the first round of warming up.
    private Object otherData;
    private List<List<Float>> boxes;

    Bulk(String shape) {
        sizes = Data.sizes(shape);
        data = Data.floats(sizes);
        tensor = Tensor.of(data);
        bytes = tensor.numel() * Float.BYTES;
        filled = new FloatPointer(tensor.numel());
        spare = new FloatPointer(tensor.numel());
        write(filled.asBuffer());
        write(spare.address());
        Data.check(data, outByBuffer());
        Data.check(data, read(spare.asBuffer()));
        Data.check(data, read(tensor.asByteBuffer().asFloatBuffer()));
        Data.check(data, out());
        try (Tensor cast = Tensor.of(data, DType.FLOAT64)) {
            Data.check(data, cast.toArray(data.getClass()));
        }
    }

    void in() {
        Tensor.of(data).close();
    }

    void inByBuffer() {
        try (FloatPointer fresh = new FloatPointer(bytes / Float.BYTES)) {
            write(fresh.asBuffer());
        }
    }

    void inByUnsafe() {
        long fresh = UNSAFE.allocateMemory(bytes);
        write(fresh);
        UNSAFE.freeMemory(fresh);
    }

    Object out() {
        return tensor.toArray();
    }

    Object outByBuffer() {
        return read(filled.asBuffer());
    }

    void memcpy() {
        UNSAFE.copyMemory(filled.address(), spare.address(), bytes);
    }

    /** Cores may differ in speed, so both threads get a turn. */
    void onOneThread() {
        batchesLeft.set(BYTES_EACH / bytes);
        makeBatches(data);
        batchesLeft.set(BYTES_EACH / bytes);
        startSecondThread().join();
    }

    /** Neither waits for the other to finish a fixed share. */
    void onTwoThreads() {
        batchesLeft.set(2 * (BYTES_EACH / bytes));
        CompletableFuture<?> other = startSecondThread();
        makeBatches(data);
        other.join();
    }

    void boxed() {
        Tensor.of(boxes()).close();
    }

    void boxedByUnsafe() {
        long fresh = UNSAFE.allocateMemory(bytes);
        long address = fresh;
        for (List<Float> row : boxes()) {
            for (float element : row) {
                UNSAFE.putFloat(address, element);
                address += Float.BYTES;
            }
        }
        UNSAFE.freeMemory(fresh);
    }

    void cast() {
        Tensor.of(data, DType.FLOAT64).close();
    }

    void castByUnsafe() {
        long fresh = UNSAFE.allocateMemory(2 * bytes);
        long address = fresh;
        for (float[] row : (float[][]) data) {
            for (float element : row) {
                UNSAFE.putDouble(address, element);
                address += Double.BYTES;
            }
        }
        UNSAFE.freeMemory(fresh);
    }

    private CompletableFuture<?> startSecondThread() {
        return CompletableFuture.runAsync(() -> makeBatches(otherData()), SECOND_THREAD);
    }

    private void makeBatches(Object rows) {
        while (batchesLeft.getAndDecrement() > 0) {
            Tensor.of(rows).close();
        }
    }

    private Object otherData() {
        if (otherData == null) {
            otherData = Data.floats(sizes);
        }
        return otherData;
    }

    private List<List<Float>> boxes() {
        if (boxes == null) {
            boxes = new ArrayList<>();
            for (float[] row : (float[][]) data) {
                List<Float> list = new ArrayList<>();
                for (float element : row) {
                    list.add(element);
                }
                boxes.add(list);
            }
            Data.check(data, Tensor.of(boxes).toArray());
        }
        return boxes;
    }

    private void write(FloatBuffer target) {
        if (data instanceof float[][] rows) {
            for (float[] row : rows) {
                target.put(row);
            }
            return;
        }
        for (float[][][] image : (float[][][][]) data) {
            for (float[][] line : image) {
                for (float[] pixel : line) {
                    target.put(pixel[0]).put(pixel[1]).put(pixel[2]);
                }
            }
        }
    }

    private void write(long address) {
        if (data instanceof float[][] rows) {
            for (float[] row : rows) {
                UNSAFE.copyMemory(row, FLOATS, null, address, (long) row.length * Float.BYTES);
                address += (long) row.length * Float.BYTES;
            }
            return;
        }
        for (float[][][] image : (float[][][][]) data) {
            for (float[][] line : image) {
                for (float[] pixel : line) {
                    UNSAFE.putFloat(address, pixel[0]);
                    UNSAFE.putFloat(address + 4, pixel[1]);
                    UNSAFE.putFloat(address + 8, pixel[2]);
                    address += 12;
                }
            }
        }
    }

    private Object read(FloatBuffer source) {
        if (data instanceof float[][] model) {
            int width = model[0].length;
            float[][] rows = new float[model.length][];
            for (int i = 0; i < rows.length; i++) {
                rows[i] = new float[width];
                source.get(rows[i]);
            }
            return rows;
        }
        float[][][][] images = new float[32][224][224][];
        for (float[][][] image : images) {
            for (float[][] line : image) {
                for (int x = 0; x < line.length; x++) {
                    line[x] = new float[] {source.get(), source.get(), source.get()};
                }
            }
        }
        return images;
    }

    private static Unsafe unsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }
}
