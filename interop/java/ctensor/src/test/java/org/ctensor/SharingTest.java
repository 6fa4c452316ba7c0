package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

class SharingTest extends ScopedTest {
    private static ByteBuffer direct(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
    }

    @Test
    void aWrappedBufferIsSharedFromPositionToLimit() {
        FloatBuffer floats = direct(32).asFloatBuffer().position(1).limit(5);
        Tensor grid = Tensor.wrap(floats, 2, 2);
        floats.put(2, 7);
        grid.setFloat(9, 1, 1);
        assertHolds("[[0.0, 7.0], [0.0, 9.0]]", grid);
        assertEquals(9, floats.get(4));
        assertHolds("[1.0]", Tensor.wrap(direct(2).putShort(0, (short) 0x3C00), DType.FLOAT16));
        assertEquals(0, Tensor.wrap(direct(0)).numel());
    }

    @Test
    void whatCannotBeSharedIsRefused() {
        Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
        ByteBuffer swapped = ByteBuffer.allocateDirect(8);
        assertRefused(illegal, "not direct", () -> Tensor.wrap(FloatBuffer.allocate(1)));
        assertRefused(illegal, "byte order", () -> Tensor.wrap(swapped.asIntBuffer()));
        assertRefused(illegal, "byte order", () -> Tensor.wrap(swapped, DType.INT32));
        assertRefused(illegal, "aligned", () -> Tensor.wrap(direct(9).position(1), DType.INT32));
        assertRefused(ShapeException.class, "whole", () -> Tensor.wrap(direct(9), DType.INT32));
        assertRefused(ShapeException.class, "8 elements", () -> Tensor.wrap(swapped, 3, 3));
        assertRefused(illegal, "contiguous()", () -> Tensor.zeros(2, 2).t().asByteBuffer());
        assertRefused(ShapeException.class, "2 GiB", () -> Tensor.empty(1L << 29).asByteBuffer());
    }

    @Test
    void readOnlyMemoryStaysReadOnly() throws InterruptedException {
        Tensor view = Tensor.wrap(direct(4).asReadOnlyBuffer()).get("1:");
        assertTrue(view.isReadOnly());
        assertRefused(IllegalArgumentException.class, "read-only", () -> view.setInt(1, 0));
        assertTrue(view.asByteBuffer().isReadOnly());
        view.close();
        testScope.close();
        collectUntil(() -> Tensor.liveCount() + Tensor.liveBytes() == 0);
    }

    @Test
    void aViewKeepsAWrappedBufferAliveUntilItCloses() throws InterruptedException {
        ByteBuffer buffer = direct(1 << 20).put(5, (byte) 42);
        WeakReference<ByteBuffer> watcher = new WeakReference<>(buffer);
        Tensor whole = Tensor.wrap(buffer);
        Tensor view = whole.get("5:");
        whole.close();
        buffer = null;
        System.gc();
        assertFalse(watcher.refersTo(null));
        assertEquals(42, view.getInt(0));
        view.close();
        collectUntil(() -> watcher.refersTo(null));
    }

    @Test
    void aBufferAndItsViewsOutliveTheirTensor() throws InterruptedException {
        long before = Tensor.liveBytes();
        Tensor tensor = Tensor.ones(1 << 20);
        FloatBuffer floats = tensor.asByteBuffer().asFloatBuffer().put(0, 3);
        assertEquals(3, tensor.getFloat(0));
        tensor.close();
        System.gc();
        Thread.sleep(100);
        assertTrue(Tensor.liveBytes() >= before + (4 << 20));
        assertEquals(1, floats.get((1 << 20) - 1));
        floats = null;
        collectUntil(() -> Tensor.liveBytes() <= before);
    }

    @Test
    void filesMakeTheRoundTrip(@TempDir Path folder) throws IOException {
        Path one = folder.resolve("one tensor.npy");
        Path many = folder.resolve("many.safetensors");
        Tensor grid = Tensor.of(new int[][] {{1, 2}, {3, 4}});
        TensorFiles.save(grid.t(), one);
        TensorFiles.save(Map.of("grid", grid, "héllo 🙂", Tensor.of(1.5f)), many);
        assertHolds("[[1, 3], [2, 4]]", TensorFiles.load(one));
        assertHolds("[[1, 2], [3, 4]]", TensorFiles.loadAll(many).get("grid"));
        assertHolds("1.5", TensorFiles.loadAll(many).get("héllo 🙂"));

        assertRefused(IllegalArgumentException.class, "loadAll()", () -> TensorFiles.load(many));
        assertRefused(IllegalArgumentException.class, "load()", () -> TensorFiles.loadAll(one));
        assertThrows(UncheckedIOException.class, () -> TensorFiles.load(folder.resolve("no.npy")));
        Files.writeString(one, "not a tensor");
        assertRefused(IllegalArgumentException.class, "one tensor", () -> TensorFiles.load(one));
    }

    @Test
    void anArchiveInflatesOnlyToItsLimit(@TempDir Path folder) {
        Path archive = folder.resolve("many.npz");
        TensorFiles.save(Map.of("ones", Tensor.ones(1000)), archive);
        assertHolds("1000.0", TensorFiles.loadAll(archive).get("ones").sum());
        Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
        assertRefused(illegal, "maxBytes", () -> TensorFiles.loadAll(archive, 100));
    }
}
