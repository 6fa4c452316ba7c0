package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.concurrent.CompletableFuture;

@SuppressWarnings("try")
class ScopeTest extends ScopedTest {
    private static void assertClosedByScope(Tensor tensor) {
        assertRefused(IllegalStateException.class, "closed by its Scope", tensor::numel);
    }

    @Test
    void aScopeClosesAllButWhatIsKept() {
        Tensor dropped;
        Tensor kept;
        Batch batch;
        Tensor lengths;
        Tensor outside = Tensor.ones(1);
        try (Scope outer = Scope.open()) {
            try (Scope inner = Scope.open()) {
                dropped = Tensor.ones(1);
                kept = inner.keep(dropped.add(1));
                batch = inner.keep(Batch.of(new int[][] {{1}, {}}));
                inner.keep(outside);
            }
            assertClosedByScope(dropped);
            assertHolds("[2.0]", kept);
            assertHolds("[[true], [false]]", batch.mask());
            lengths = outer.keep(batch.lengths());
        }
        assertClosedByScope(kept);
        assertClosedByScope(batch.values());
        assertHolds("[1, 0]", lengths);
        assertHolds("[1.0]", outside);
    }

    /** Leaves its scope open, as a lazy iterator may, which then takes its caller's tensors. */
    private static Scope openInAnIterator() {
        return Scope.open();
    }

    private static String errorAfterAStrayScope() {
        Tensor taken;
        try (Scope stray = openInAnIterator()) {
            taken = Tensor.ones(1);
        }
        return assertThrows(IllegalStateException.class, taken::numel).getMessage();
    }

    @Test
    void theErrorSaysWhereItsScopeWasOpened() {
        for (int i = 0; i < 50_000; i++) {
            Scope.open().close();
        }
        String late = errorAfterAStrayScope();
        assertTrue(late.contains("the thread " + Thread.currentThread().getName()), late);
        String next = errorAfterAStrayScope();
        assertTrue(next.contains("ScopeTest.openInAnIterator(ScopeTest.java:"), next);
    }

    @Test
    void theErrorBlamesAScopeOnlyForWhatItClosed() {
        Tensor tensor = Tensor.ones(1);
        tensor.close();
        testScope.close();
        String message = assertThrows(IllegalStateException.class, tensor::numel).getMessage();
        assertFalse(message.contains("Scope"), message);
    }

    @Test
    void whatIsPersistedLeavesEveryScope() {
        Tensor constant;
        Batch batch;
        try (Scope request = Scope.open()) {
            constant = Tensor.ones(1).persist();
            batch = Batch.of(new int[][] {{1}, {}}).persist();
        }
        testScope.close();
        assertHolds("[1.0]", constant);
        assertHolds("[1, 0]", batch.lengths());
        List.of(constant, batch).forEach(Resource::close);
        assertThrows(IllegalStateException.class, constant::persist);
    }

    @Test
    void noScopeCollectsWhileSuspended() {
        Tensor free;
        Tensor inner;
        try (Scope suspension = Scope.suspend();
                Scope own = Scope.open()) {
            inner = Tensor.ones(1);
            free = own.keep(Tensor.ones(1));
        }
        Tensor after = Tensor.ones(1);
        testScope.close();
        assertClosedByScope(inner);
        assertClosedByScope(after);
        assertHolds("[1.0]", free);
        free.close();
    }

    @Test
    void aScopeAdoptsFromAnotherThreadAndItsScope() {
        Scope request = Scope.open();
        Tensor adopted =
                CompletableFuture.supplyAsync(
                                () -> {
                                    try (Scope task = Scope.open()) {
                                        return request.adopt(Tensor.ones(1).add(1));
                                    }
                                })
                        .join();
        assertHolds("[2.0]", adopted);
        request.close();
        assertClosedByScope(adopted);
        Tensor late = Tensor.ones(1);
        assertRefused(IllegalStateException.class, "closed Scope", () -> request.adopt(late));
        assertHolds("[1.0]", late);
    }

    @Test
    void whatIsMadeAfterItsScopeHasClosedBelongsToItsMaker() {
        Scope outer = Scope.open();
        Tensor first = Tensor.ones(1);
        Scope inner = Scope.open();
        Tensor second = Tensor.ones(1);
        CompletableFuture.runAsync(inner::close).join();
        assertClosedByScope(second);
        try (Tensor own = Tensor.ones(1)) {
            outer.close();
            assertClosedByScope(first);
            Tensor back = Tensor.ones(1);
            testScope.close();
            assertClosedByScope(back);
            assertHolds("[1.0]", own);
        }
    }

    @Test
    void scopesMayCloseOutOfOrder() {
        Scope outer = Scope.open();
        Tensor first = Tensor.ones(1);
        Scope inner = Scope.open();
        outer.close();
        Tensor second = Tensor.ones(1);
        assertClosedByScope(first);
        assertHolds("[1.0]", second);
        inner.close();
        assertClosedByScope(second);
    }

    @Test
    void aScopeLeavesOtherThreadsAlone() {
        try (Tensor other = CompletableFuture.supplyAsync(() -> Tensor.ones(1)).join()) {
            testScope.close();
            assertHolds("[1.0]", other);
        }
    }

    @Test
    void aBorrowOutlastsItsTensorAndEndsAtOnce() {
        long before = Tensor.liveBytes();
        Borrow borrow;
        try (Scope scope = Scope.open()) {
            Tensor tensor = Tensor.ones(1 << 20);
            borrow = tensor.borrow();
            borrow.buffer().putFloat(0, 3);
            assertEquals(3, tensor.getFloat(0));
        }
        var buffer = borrow.buffer();
        assertEquals(1, buffer.getFloat((4 << 20) - 4));
        borrow.close();
        borrow.close();
        assertEquals(before, Tensor.liveBytes());
        assertThrows(IllegalStateException.class, borrow::buffer);
        assertThrows(IndexOutOfBoundsException.class, () -> buffer.getFloat(0));
    }
}
