package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

class LifetimeTest extends ScopedTest {
    private static final List<Consumer<Tensor>> USES =
            List.of(
                    tensor -> assertEquals(100_000, tensor.shape()[0]),
                    tensor -> assertEquals(1, tensor.toArray(float[].class)[99_999]),
                    tensor -> assertEquals(1, tensor.getFloat(99_999)),
                    tensor -> tensor.setFloat(1, 99_999),
                    tensor -> assertEndsIn(2, tensor.add(1)),
                    tensor -> assertEndsIn(1, Tensor.of(List.of(tensor))));

    private static void assertEndsIn(float last, Tensor result) {
        try (result;
                Tensor flat = result.flatten()) {
            assertEquals(last, flat.getFloat(-1));
        }
    }

    @Test
    void aClosedTensorRefusesEveryUseButItsViewsLive() {
        Tensor base = Tensor.ones(3);
        Tensor view = base.get("1:");
        base.close();
        base.close();
        USES.forEach(use -> assertThrows(IllegalStateException.class, () -> use.accept(base)));
        assertThrows(IllegalStateException.class, base::asByteBuffer);
        assertEquals("tensor(closed)", base.toString());
        assertHolds("[1.0, 1.0]", view);
    }

    @Test
    void liveCountsFollowTensors() throws InterruptedException {
        long bytes = Tensor.liveBytes();
        Tensor closed = Tensor.zeros(1000);
        assertEquals(1, Tensor.liveCount());
        assertTrue(Tensor.liveBytes() >= bytes + 4000);
        closed.close();
        assertEquals(bytes, Tensor.liveBytes());
        Tensor.zeros(1000);
        collectUntil(() -> Tensor.liveCount() == 0 && Tensor.liveBytes() == bytes);
    }

    @Test
    void largeTensorsThatAreDroppedDoNotPileUp() throws InterruptedException {
        testScope.close();
        long most = 0;
        for (int i = 0; i < 300; i++) {
            Tensor.empty(4 << 20);
            most = Math.max(most, Tensor.liveBytes());
        }
        assertTrue(most < 600 << 20, most + " bytes were live, of 4.7 GiB");
        collectUntil(() -> Tensor.liveCount() == 0);
    }

    @Test
    void aCallThatRacesACloseGivesItsResultOrAnException() {
        for (int round = 0; round < 200; round++) {
            Tensor tensor = Tensor.ones(100_000);
            Consumer<Tensor> use = USES.get(round % USES.size());
            CountDownLatch successes = new CountDownLatch(3);
            CompletableFuture<?> caller =
                    CompletableFuture.runAsync(
                            () -> {
                                while (true) {
                                    use.accept(tensor);
                                    successes.countDown();
                                }
                            });
            while (successes.getCount() > 0 && !caller.isDone()) {
                Thread.yield();
            }
            tensor.close();
            Throwable end = assertThrows(CompletionException.class, caller::join).getCause();
            assertEquals(IllegalStateException.class, end.getClass(), end.toString());
            assertEquals(0, successes.getCount());
        }
    }
}
