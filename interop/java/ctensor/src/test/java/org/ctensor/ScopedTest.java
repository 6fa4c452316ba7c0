package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;

import java.util.Arrays;
import java.util.function.BooleanSupplier;

/** Runs each test in a scope, and fails it if any handle is left afterwards. */
@Timeout(120)
public abstract class ScopedTest {
    protected ScopedTest() {}

    Scope testScope;

    @BeforeEach
    void openScope() {
        testScope = Scope.open();
    }

    @AfterEach
    void closeScope() {
        testScope.close();
        assertEquals(0, Tensor.liveCount(), "handles leaked");
    }

    /** Compares with the way that {@link Arrays#deepToString} prints the elements. */
    protected static void assertHolds(String expected, Tensor tensor) {
        String text = Arrays.deepToString(new Object[] {tensor.toArray()});
        assertEquals(expected, text.substring(1, text.length() - 1));
    }

    protected static void assertRefused(
            Class<? extends Throwable> type, String words, Executable call) {
        String message = assertThrows(type, call).getMessage();
        assertTrue(message.contains(words), message);
    }

    protected static void collectUntil(BooleanSupplier done) throws InterruptedException {
        for (int tries = 0; tries < 200 && !done.getAsBoolean(); tries++) {
            System.gc();
            Thread.sleep(50);
        }
        assertTrue(done.getAsBoolean(), "the collector did not get there");
    }
}
