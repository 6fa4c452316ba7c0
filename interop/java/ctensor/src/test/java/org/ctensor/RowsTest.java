package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** What rows hand out: their parts, arrays and views. */
@SuppressWarnings("try")
class RowsTest extends ScopedTest {
    private static final int[][] ROWS = {{1}, {2, 3, 4}, {}};

    @Test
    void changingWhatRowsHandOutLeavesThemAlone() {
        Pack pack = Pack.of(ROWS, 4);
        pack.positions().add_(2);
        pack.segments().add_(2);
        assertHolds("[[0, 1, 2, 0]]", pack.positions());
        assertHolds("[[1, 1, 1, 0]]", pack.segments());

        Batch batch = Batch.of(ROWS);
        assertHolds("[[0], [2], [-1]]", batch.lengths().sub_(1).unsqueeze_(1));
        batch.mask().fill_(false);
        assertHolds("[1, 3, 0]", batch.lengths());
        assertHolds("[true, false, false]", batch.mask().get(0));

        Ragged ragged = Ragged.of(ROWS);
        for (Tensor part : List.of(ragged.offsets(), ragged.lengths(), ragged.positions())) {
            (part.isReadOnly() ? part : part.add_(2)).unsqueeze_(0);
        }
        assertHolds("[0, 1, 4, 4]", ragged.offsets());
        assertHolds("[1, 3, 0]", ragged.lengths());
        assertHolds("[0, 0, 1, 2]", ragged.positions());
    }

    @Test
    void closingFreesWhatAnIdleThreadMadeOrAskedFor() throws Exception {
        long[][] rows = new long[500][100];
        ExecutorService pool = Executors.newSingleThreadExecutor();
        try {
            long before = Tensor.liveBytes();
            List<Resource> made = new ArrayList<>();
            Callable<Boolean> work =
                    () -> {
                        Pack pack = Pack.of(rows, 256);
                        Batch batch = Batch.of(rows);
                        Ragged ragged = Ragged.of(rows);
                        batch.lengths();
                        ragged.offsets();
                        made.addAll(List.of(pack.positions(), pack.segments(), ragged.lengths()));
                        return made.addAll(List.of(batch.mask(), pack, batch, ragged));
                    };
            pool.submit(work).get();
            assertTrue(Tensor.liveBytes() > before + 2_000_000);
            made.forEach(Resource::close);
            assertEquals(before, Tensor.liveBytes());
        } finally {
            pool.shutdown();
        }
    }

    @Test
    void arraysComeBackWithoutTheirPadding() {
        Random random = new Random(0);
        for (int round = 0; round < 40; round++) {
            long[][] rows = new long[1 + random.nextInt(round % 2 == 0 ? 8 : 900)][];
            Arrays.setAll(rows, i -> random.longs(random.nextInt(40), -99, 99).toArray());
            Batch.Builder left = Batch.builder().side(Batch.Side.LEFT).padValue(7);
            for (Rows<?> held : List.of(Ragged.of(rows), Batch.of(rows), left.of(rows))) {
                assertArrayEquals(rows, held.toArray(long[][].class));
                assertArrayEquals(rows, (long[][]) held.toArray());
                assertEquals(Arrays.deepToString(rows), text(held.toArray(byte[][].class)));
            }
        }
    }

    @Test
    void arraysHaveEveryAxisAndAnyStrides() {
        float[][][] vectors = {{{1, 2}}, {}, {{3, 4}, {5, 6}}};
        assertArrayEquals(vectors, Ragged.of(vectors).toArray(float[][][].class));
        assertArrayEquals(vectors, Batch.of(vectors).toArray(float[][][].class));
        Tensor backwards = Tensor.of(new int[] {4, 3, 2, 1}).get("::-1");
        assertArrayEquals(ROWS, Ragged.of(ROWS).withValues(backwards).toArray(int[][].class));
        Tensor columns = Batch.of(ROWS).values().t().contiguous().t();
        assertArrayEquals(ROWS, Batch.of(ROWS).withValues(columns).toArray(int[][].class));
        assertEquals(0, Ragged.of(new int[0][]).toArray(int[][].class).length);
    }

    @Test
    void anArrayThatDoesNotFitIsRefused() {
        Ragged large = Ragged.of(new long[][] {{1}, {2, 1L << 40}});
        assertRefused(ShapeException.class, "int[]", () -> large.toArray(int[].class));
        assertRefused(ShapeException.class, "int[][][]", () -> large.toArray(int[][][].class));
        Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
        assertRefused(illegal, "rows[1][1]", () -> large.toArray(int[][].class));
        assertRefused(illegal, "primitives", () -> large.toArray(Long[][].class));
    }

    @Test
    void iteratingGivesViewsOfTheRows() {
        for (Rows<?> rows : List.of(Batch.of(ROWS), Ragged.of(ROWS))) {
            List<Long> lengths = new ArrayList<>();
            for (Tensor row : rows) {
                lengths.add(row.neg_().numel());
            }
            assertEquals(List.of(1L, 3L, 0L), lengths);
            assertEquals("[[-1], [-2, -3, -4], []]", text(rows.toArray()));
        }
    }

    @Test
    void assertCloseNamesWhatDiffers() {
        Tensor.assertClose(Tensor.of(new float[] {0.1f + 0.2f}), new double[] {0.3});
        Tensor.assertClose(Batch.of(ROWS), ROWS);
        Tensor nan = Tensor.of(Double.NaN);
        Tensor.assertClose(nan, nan, 0, 0, true);
        Class<AssertionError> failed = AssertionError.class;
        assertRefused(failed, "nan", () -> Tensor.assertClose(nan, nan));
        Tensor ones = Tensor.ones(2);
        Tensor.assertClose(ones, new float[] {1, 1.1f}, 0, 0.2);
        assertRefused(failed, "actual[1]", () -> Tensor.assertClose(ones, new float[] {1, 1.1f}));
        assertRefused(failed, "shape", () -> Tensor.assertClose(ones, 1));
        assertRefused(failed, "dtype", () -> Tensor.assertClose(ones, ones.to(DType.INT32)));
        int[][] shorter = {{1}, {2, 3}, {}};
        assertRefused(failed, "row [1]", () -> Tensor.assertClose(Ragged.of(ROWS), shorter));
    }

    private static String text(Object arrays) {
        return Arrays.deepToString((Object[]) arrays);
    }
}
