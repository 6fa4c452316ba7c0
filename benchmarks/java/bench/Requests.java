package bench;

import org.ctensor.Batch;
import org.ctensor.Scope;
import org.ctensor.Tensor;

import sun.misc.Unsafe;

import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** The small work of a server's requests, on one thread and on many. */
@SuppressWarnings("try")
final class Requests {
    private static final int MANY = 48;
    private static final int CALLS_IN_A_SHARE = 50;
    private static final int SHARES = 10 * MANY;
    private static final ExecutorService THREADS =
            Executors.newFixedThreadPool(
                    MANY,
                    work -> {
                        Thread thread = new Thread(work);
                        thread.setDaemon(true);
                        return thread;
                    });

    private static final Unsafe UNSAFE = Bulk.UNSAFE;
    private static final float[][] STATES = (float[][]) Data.floats(64, 8);
    private static final int[][] IDS = new int[8][];

    static {
        Random random = new Random(0);
        Arrays.setAll(IDS, i -> random.ints(random.nextInt(8, 65), 1, 30_000).toArray());
    }

    /** Each thread has a tensor of its own, as each request would. */
    private final ThreadLocal<Runnable> work;

    private final AtomicInteger sharesLeft = new AtomicInteger();
    private int[] checkedIds;

    Requests(String name) {
        Supplier<Runnable> job = () -> job(name, Tensor.of(STATES));
        work = ThreadLocal.withInitial(job);
        checkedIds = Batch.of(IDS).values().flatten().toArray(int[].class);
        Data.check(Data.paddedFlat(IDS), checkedIds);
        padByLoop();
        checkedIds = null;
    }

    private Runnable job(String name, Tensor states) {
        return switch (name) {
            case "pad" -> this::pad;
            case "create" -> () -> Tensor.of(STATES).close();
            case "mul" -> () -> states.mul(states).close();
            case "softmax" -> () -> states.softmax(1).close();
            case "slice" -> () -> states.get("3, 1:5").close();
            default -> throw new IllegalArgumentException(name);
        };
    }

    void pad() {
        try (Scope scope = Scope.open()) {
            Batch.of(IDS).mask();
        }
    }

    void padByLoop() {
        int width = 0;
        for (int[] row : IDS) {
            width = Math.max(width, row.length);
        }
        long values = UNSAFE.allocateMemory((long) IDS.length * width * Integer.BYTES);
        long mask = UNSAFE.allocateMemory((long) IDS.length * width);
        long lengths = UNSAFE.allocateMemory((long) IDS.length * Long.BYTES);
        for (int i = 0; i < IDS.length; i++) {
            int[] row = IDS[i];
            long first = (long) i * width;
            long bytes = (long) row.length * Integer.BYTES;
            long target = values + first * Integer.BYTES;
            UNSAFE.copyMemory(row, Unsafe.ARRAY_INT_BASE_OFFSET, null, target, bytes);
            for (int column = row.length; column < width; column++) {
                UNSAFE.putInt(target + (long) column * Integer.BYTES, 0);
            }
            for (int column = 0; column < width; column++) {
                UNSAFE.putByte(mask + first + column, (byte) (column < row.length ? 1 : 0));
            }
            UNSAFE.putLong(lengths + (long) i * Long.BYTES, row.length);
        }
        for (int i = 0; checkedIds != null && i < checkedIds.length; i++) {
            Data.check(checkedIds[i], UNSAFE.getInt(values + (long) i * Integer.BYTES));
            Data.check(checkedIds[i] != 0, UNSAFE.getByte(mask + i) != 0);
        }
        UNSAFE.freeMemory(values);
        UNSAFE.freeMemory(mask);
        UNSAFE.freeMemory(lengths);
    }

    void onOneThread() {
        share(1);
    }

    void onTwoThreads() {
        share(2);
    }

    void onManyThreads() {
        share(MANY);
    }

    /** The same count of calls each time. No thread waits for another to finish a fixed part. */
    private void share(int threads) {
        sharesLeft.set(SHARES);
        CompletableFuture<?>[] tasks = new CompletableFuture<?>[threads];
        Arrays.setAll(tasks, i -> CompletableFuture.runAsync(this::takeShares, THREADS));
        CompletableFuture.allOf(tasks).join();
    }

    private void takeShares() {
        Runnable call = work.get();
        while (sharesLeft.getAndDecrement() > 0) {
            for (int i = 0; i < CALLS_IN_A_SHARE; i++) {
                call.run();
            }
        }
    }
}
