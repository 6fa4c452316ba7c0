package bench;

import org.ctensor.Batch;
import org.ctensor.Fields;
import org.ctensor.Ragged;
import org.ctensor.Resource;
import org.ctensor.Tensor;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;

/** The loops of benchmarks/java_sweep.py. Each gives the seconds of one call, with its close. */
public final class Sweep {
    private static final int ROUNDS = 5;
    private static volatile Object lastResult;

    record Sample(float[] state) {}

    private Sweep() {}

    /** Lets the JIT compile what all operations share. */
    public static void warmUp() throws Exception {
        try (Tensor grid = Tensor.ones(2, 3)) {
            Method add = Tensor.class.getMethod("add", Tensor.class);
            Method sum = Tensor.class.getMethod("sum", long[].class);
            for (int round = 0; round < 100; round++) {
                time(add, grid, new Object[] {grid}, round % 2 == 0, 1000);
                time(sum, grid, new Object[] {new long[] {1}}, false, 1000);
            }
        }
    }

    public static double time(
            Method method, Object receiver, Object[] arguments, boolean copies, int count)
            throws Exception {
        method.setAccessible(true);
        return time(() -> method.invoke(copies ? copyOf(receiver) : receiver, arguments), count);
    }

    private static Resource copyOf(Object receiver) {
        return receiver instanceof Tensor tensor ? tensor.clone() : ((Ragged) receiver).clone();
    }

    private static double time(Callable<?> call, int count) throws Exception {
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) {
            Object result = call.call();
            if (result instanceof AutoCloseable made) {
                made.close();
            } else if (result instanceof List<?> several) {
                several.forEach(each -> ((Resource) each).close());
            } else {
                lastResult = result;
            }
        }
        return (System.nanoTime() - start) / 1e9 / count;
    }

    /** For each way in or out whose name holds the text: its rounds, and those of cloning. */
    public static Map<String, double[][]> timeSources(int count, int width, String wanted)
            throws Exception {
        float[][] rows = (float[][]) Data.floats(count, width);
        Map<String, double[][]> seconds = new LinkedHashMap<>();
        try (Tensor tensor = Tensor.of(rows);
                Batch batch = Batch.of(rows);
                Ragged ragged = Ragged.of(rows)) {
            Map<String, Callable<?>> ways = waysIn(rows);
            ways.put("Tensor.toArray", () -> tensor.toArray(float[][].class));
            ways.put("Tensor.toArray, cast", () -> tensor.toArray(double[][].class));
            ways.put("Batch.toArray", () -> batch.toArray(float[][].class));
            ways.put("Ragged.toArray", () -> ragged.toArray(float[][].class));
            ways.put("Ragged.toArray, cast", () -> ragged.toArray(double[][].class));
            for (Map.Entry<String, Callable<?>> way : ways.entrySet()) {
                if (way.getKey()
                        .toLowerCase(Locale.ROOT)
                        .contains(wanted.toLowerCase(Locale.ROOT))) {
                    seconds.put(way.getKey(), rounds(way.getValue(), () -> cloned(rows)));
                }
            }
        }
        return seconds;
    }

    private static Map<String, Callable<?>> waysIn(float[][] rows) {
        List<List<Float>> boxes = Arrays.stream(rows).map(Sweep::boxed).toList();
        Map<String, Object> kinds = new LinkedHashMap<>();
        kinds.put("float[][]", rows);
        kinds.put("List<float[]>", List.of(rows));
        kinds.put("LinkedList<float[]>", new LinkedList<>(List.of(rows)));
        kinds.put("List<List<Float>>", boxes);
        kinds.put(
                "Float[][]",
                boxes.stream().map(it -> it.toArray(Float[]::new)).toArray(Float[][]::new));
        kinds.put("List<FloatBuffer>", Arrays.stream(rows).map(FloatBuffer::wrap).toList());
        kinds.put("Iterable<float[]>", (Iterable<float[]>) List.of(rows)::iterator);
        Map<String, Callable<?>> ways = new LinkedHashMap<>();
        kinds.forEach(
                (kind, data) -> {
                    ways.put("Tensor.of(" + kind + ")", () -> Tensor.of(data));
                    ways.put("Batch.of(" + kind + ")", () -> Batch.of(data));
                    ways.put("Ragged.of(" + kind + ")", () -> Ragged.of(data));
                });
        ways.put("Tensor.of(Stream<float[]>)", () -> Tensor.of(Arrays.stream(rows)));
        List<Sample> records = Arrays.stream(rows).map(Sample::new).toList();
        ways.put("Fields.of(records)", () -> Fields.of(records));
        return ways;
    }

    private static List<Float> boxed(float[] row) {
        List<Float> boxes = new ArrayList<>();
        for (float number : row) {
            boxes.add(number);
        }
        return boxes;
    }

    private static float[][] cloned(float[][] rows) {
        float[][] clones = new float[rows.length][];
        for (int row = 0; row < rows.length; row++) {
            clones[row] = rows[row].clone();
        }
        return clones;
    }

    private static double[][] rounds(Callable<?> own, Callable<?> peer) throws Exception {
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        double once = 0;
        // The JIT may be far behind, so the warm-up lasts until it has been idle for a while.
        for (long before = -1; before != jit.getTotalCompilationTime(); ) {
            before = jit.getTotalCompilationTime();
            for (long end = System.nanoTime() + 250_000_000; System.nanoTime() < end; ) {
                once = time(own, 4);
                time(peer, 4);
            }
        }
        int count = (int) Math.max(1, 0.003 / once);
        double[][] seconds = new double[2][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            seconds[0][round] = time(own, count);
            seconds[1][round] = time(peer, count);
        }
        return seconds;
    }
}
