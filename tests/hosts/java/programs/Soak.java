import org.ctensor.Batch;
import org.ctensor.DType;
import org.ctensor.Index;
import org.ctensor.RaggedException;
import org.ctensor.Scope;
import org.ctensor.Tensor;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;

/**
 * For as many seconds as its argument says, eight threads create, index, share, close and drop
 * tensors under forced collections. It fails on a wrong value, a hang, a leak or growing memory.
 */
final class Soak {
    private static final int THREADS = 8;
    private static final int TOLERATED_GROWTH_MIB = 64;

    /** Tensors of ones, which any thread may read, replace or close at any time. */
    private static final AtomicReferenceArray<Tensor> SHARED = new AtomicReferenceArray<>(4);

    private static final LongAdder STEPS = new LongAdder();
    private static final LongAdder SHARED_READS = new LongAdder();
    private static volatile boolean running = true;

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler(
                (thread, failure) -> {
                    failure.printStackTrace();
                    Runtime.getRuntime().halt(1);
                });
        Tensor.ones(1).close();
        List<Thread> workers = new ArrayList<>();
        for (int seed = 0; seed < THREADS; seed++) {
            Random random = new Random(seed);
            workers.add(new Thread(() -> work(random)));
        }
        workers.forEach(Thread::start);

        List<Double> resident = new ArrayList<>();
        long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000_000L;
        while (System.nanoTime() < end || resident.size() < 8) {
            Thread.sleep(200);
            System.gc();
            resident.add(Footprint.mebibytes("VmRSS"));
        }
        running = false;
        for (Thread worker : workers) {
            worker.join(30_000);
            require(!worker.isAlive(), "a thread hangs");
        }
        // A sixth of the steps read a shared tensor, and few of those meet its close.
        require(SHARED_READS.sum() > STEPS.sum() / 12, "too few shared reads succeeded");
        requireAllFreed();

        double early = medianOfQuarter(resident, 1);
        double late = medianOfQuarter(resident, 3);
        System.out.printf(
                "%d steps, %d forced collections; resident %.0f MiB early, %.0f MiB late%n",
                STEPS.sum(), resident.size(), early, late);
        require(late < early + TOLERATED_GROWTH_MIB, "memory grows");
    }

    private static void work(Random random) {
        while (running) {
            switch (random.nextInt(6)) {
                case 0 -> indexAndDrop(random);
                case 1 -> padInScope(random);
                case 2 -> shareBuffers(random);
                case 3 -> replaceShared(random);
                case 4 -> readShared(random);
                default -> beRefused();
            }
            STEPS.increment();
        }
    }

    private static void indexAndDrop(Random random) {
        float[][] rows = new float[1 + random.nextInt(64)][1 + random.nextInt(64)];
        int row = random.nextInt(rows.length);
        Arrays.fill(rows[row], row);
        Tensor base = Tensor.of(rows, random.nextBoolean() ? null : DType.FLOAT64);
        Tensor view = base.get("{}, ::-1", row);
        if (random.nextBoolean()) {
            base.close();
        }
        require(Arrays.equals(rows[row], view.toArray(float[].class)), "a view is wrong");
    }

    private static void padInScope(Random random) {
        int[][] rows = new int[32][];
        Arrays.setAll(rows, i -> new int[random.nextInt(100)]);
        Tensor padding;
        try (Scope scope = Scope.open()) {
            Batch batch = Batch.builder().padValue(1).length(100).of(rows);
            padding = scope.keep(batch.values().get(new Index().ellipsis()).sum(1));
        }
        require(padding.getLong(7) == 100 - rows[7].length, "the padding is wrong");
    }

    private static void shareBuffers(Random random) {
        ByteBuffer bytes = ByteBuffer.allocateDirect(256).order(ByteOrder.nativeOrder());
        float value = random.nextInt(100);
        FloatBuffer doubled;
        try (Tensor sum = Tensor.wrap(bytes.asFloatBuffer()).set(value, ":").mul(2)) {
            doubled = sum.asByteBuffer().asFloatBuffer();
        }
        require(doubled.get(63) == 2 * value, "a buffer is wrong");
    }

    private static void replaceShared(Random random) {
        Tensor fresh = Tensor.ones(1 + random.nextInt(100_000));
        Tensor old = SHARED.getAndSet(random.nextInt(SHARED.length()), fresh);
        if (old != null) {
            old.close();
        }
    }

    private static void readShared(Random random) {
        Tensor tensor = SHARED.get(random.nextInt(SHARED.length()));
        try {
            if (tensor != null) {
                float[] elements = tensor.toArray(float[].class);
                require(elements[elements.length - 1] == 1, "a shared tensor is wrong");
                require(tensor.sum().getLong() == elements.length, "a shared sum is wrong");
                SHARED_READS.increment();
            }
        } catch (IllegalStateException closedMeanwhile) {
            require(tensor.toString().equals("tensor(closed)"), "an open tensor was refused");
        }
    }

    private static void beRefused() {
        try {
            Tensor.of(new int[][] {{1, 2}, {3}});
            require(false, "uneven rows were taken");
        } catch (RaggedException refusal) {
            require(refusal.getMessage().startsWith("data[1]"), "the wrong row was named");
        }
    }

    private static void requireAllFreed() throws InterruptedException {
        for (int slot = 0; slot < SHARED.length(); slot++) {
            SHARED.set(slot, null);
        }
        for (int tries = 0; Tensor.liveCount() + Tensor.liveBytes() > 0; tries++) {
            String left = Tensor.liveCount() + " tensors and " + Tensor.liveBytes() + " bytes";
            require(tries < 200, left + " leaked");
            System.gc();
            Thread.sleep(50);
        }
    }

    private static double medianOfQuarter(List<Double> samples, int quarter) {
        int size = samples.size() / 4;
        List<Double> part = samples.subList(quarter * size, (quarter + 1) * size);
        return part.stream().sorted().toList().get(size / 2);
    }

    private static void require(boolean condition, String failure) {
        if (!condition) {
            throw new AssertionError(failure);
        }
    }
}
