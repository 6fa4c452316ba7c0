import org.ctensor.Tensor;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prints by how many MiB the process grows under the work that its argument names. */
final class Footprint {
    public static void main(String[] arguments) throws IOException, InterruptedException {
        boolean threads = arguments[0].equals("dead-threads");
        if (threads) {
            runThreads(3000);
        }
        Tensor.ones(1).close();
        double before = mebibytes("VmRSS");
        if (threads) {
            runThreads(10_000);
        } else {
            // 4 GiB in all.
            float[][] rows = new float[8][128];
            for (int i = 0; i < 1_000_000; i++) {
                Tensor.of(rows);
            }
        }
        System.out.println(mebibytes(threads ? "VmRSS" : "VmHWM") - before);
    }

    private static void runThreads(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(() -> Tensor.ones(4).close());
            thread.start();
            thread.join();
        }
    }

    /** Reads a figure of this process's memory from Linux. */
    static double mebibytes(String name) throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith(name)) {
                return Long.parseLong(line.replaceAll("\\D", "")) / 1024.0;
            }
        }
        throw new IOException("the process status has no " + name);
    }
}
