import org.ctensor.Batch;
import org.ctensor.Borrow;
import org.ctensor.Scope;
import org.ctensor.Tensor;
import org.ctensor.TensorFiles;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Prints by how many MiB the process grows under the work that its argument names. */
@SuppressWarnings("try")
final class Footprint {
    /** The floats in 16 MiB. */
    private static final int LARGE = 4 << 20;

    public static void main(String[] arguments) throws IOException, InterruptedException {
        String work = arguments[0];
        Path file = Path.of("large.npy");
        switch (work) {
            case "dead-threads" -> runThreads(3000);
            case "loaded" -> TensorFiles.save(Tensor.ones(LARGE), file);
            case "after-a-large-one" -> {
                // Its pages are never touched, and so do not count.
                try (Tensor large = Tensor.empty(128L * LARGE)) {
                    Tensor.ones(1).close();
                }
            }
            default -> Tensor.ones(1).close();
        }
        double before = mebibytes("VmRSS");
        float[][] rows = new float[8][128];
        switch (work) {
            case "dead-threads" -> runThreads(10_000);
            case "never-closed" -> repeat(1_000_000, () -> Tensor.of(rows));
            case "batches" -> repeat(60, () -> Batch.builder().length(LARGE / 8).of(rows));
            case "loaded" -> repeat(60, () -> TensorFiles.load(file));
            case "wrapped" -> repeat(200, () -> Tensor.wrap(ByteBuffer.allocateDirect(4 << 20)));
            case "small-views" -> repeat(60, Footprint::keepSmallView);
            case "many-threads" -> onThreads(200, () -> repeat(2, () -> Tensor.ones(LARGE / 2)));
            case "scoped" -> onThreads(4, () -> repeat(5, Footprint::serveRequest));
            case "buffers" -> exposeBuffers();
            default -> {
                try (Scope scope = work.equals("one-scope") ? Scope.open() : null) {
                    repeat(60, () -> Tensor.ones(LARGE));
                }
            }
        }
        System.out.println(mebibytes(work.equals("dead-threads") ? "VmRSS" : "VmHWM") - before);
    }

    private static void keepSmallView() {
        try (Scope scope = Scope.open()) {
            scope.keep(Tensor.ones(LARGE).get(0));
        }
    }

    private static void serveRequest() {
        try (Scope scope = Scope.open();
                Borrow bytes = Tensor.ones(2 * LARGE).mul(2).add(1).borrow()) {
            bytes.buffer().getFloat(0);
        }
    }

    private static void exposeBuffers() {
        try {
            for (int i = 0; i < 100; i++) {
                try (Scope scope = Scope.open()) {
                    Tensor.ones(LARGE).asByteBuffer();
                }
            }
        } catch (OutOfMemoryError refusal) {
            System.out.println(refusal.getMessage());
        }
    }

    private static void repeat(int count, Runnable work) {
        for (int i = 0; i < count; i++) {
            work.run();
        }
    }

    private static void onThreads(int count, Runnable work) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        repeat(count, () -> threads.add(new Thread(work)));
        for (Thread thread : threads) {
            thread.setUncaughtExceptionHandler((failed, failure) -> System.exit(1));
            thread.start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private static void runThreads(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            onThreads(1, () -> Tensor.ones(4).close());
        }
    }

    /** Reads a figure of this process's memory from Linux. Under Wine, "self" is its server. */
    static double mebibytes(String name) throws IOException {
        String process = System.getenv().getOrDefault("LINUX_PID", "self");
        for (String line : Files.readAllLines(Path.of("/proc", process, "status"))) {
            if (line.startsWith(name)) {
                return Long.parseLong(line.replaceAll("\\D", "")) / 1024.0;
            }
        }
        throw new IOException("the process status has no " + name);
    }
}
