package bench;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;

/** The inputs, which are the same for every contestant, and the check of their results. */
final class Data {
    private Data() {}

    /** Reads a shape such as {@code 64x8}. */
    static int[] sizes(String shape) {
        return Arrays.stream(shape.split("x")).mapToInt(Integer::parseInt).toArray();
    }

    static Object floats(int... shape) {
        Object array = Array.newInstance(float.class, shape);
        fill(array, new Random(0));
        return array;
    }

    private static void fill(Object node, Random random) {
        if (node instanceof float[] row) {
            for (int i = 0; i < row.length; i++) {
                row[i] = random.nextFloat();
            }
        } else {
            Arrays.stream((Object[]) node).forEach(child -> fill(child, random));
        }
    }

    static float[] flatten(float[][] rows) {
        int width = rows[0].length;
        float[] flat = new float[rows.length * width];
        for (int i = 0; i < rows.length; i++) {
            System.arraycopy(rows[i], 0, flat, i * width, width);
        }
        return flat;
    }

    static int[][] tokens() {
        Random random = new Random(0);
        int[][] rows = new int[1024][];
        Arrays.setAll(rows, i -> random.ints(random.nextInt(8, 129), 1, 30_000).toArray());
        return rows;
    }

    static int[] paddedFlat(int[][] rows) {
        int width = Arrays.stream(rows).mapToInt(row -> row.length).max().orElseThrow();
        return Arrays.stream(rows)
                .flatMapToInt(row -> Arrays.stream(Arrays.copyOf(row, width)))
                .toArray();
    }

    static void check(Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) {
            throw new AssertionError("a contestant gives a wrong result");
        }
    }
}
