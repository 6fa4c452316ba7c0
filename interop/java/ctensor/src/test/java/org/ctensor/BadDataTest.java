package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.LinkedList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.IntFunction;

class BadDataTest extends ScopedTest {
    private static final List<Function<Object, Object>> PACKERS =
            List.of(Tensor::of, Batch::of, Ragged::of);

    private static void assertAllRefuse(
            Class<? extends Throwable> type, String words, Object data) {
        PACKERS.forEach(packer -> assertRefused(type, words, () -> packer.apply(data)));
    }

    @Test
    void unevenRowsAreNamedEvenIfTheirTotalFits() {
        int[][][] data = {{{1, 2}, {3, 4}}, {{5}, {6, 7, 8}}};
        String words =
                "data[1][0] has length 1, but data[0][0] has length 2; use Batch.of() to pad";
        assertRefused(RaggedException.class, words, () -> Tensor.of(data));
        assertRefused(RaggedException.class, "data[1]", () -> Tensor.of(new int[][] {{}, {2, 3}}));
    }

    @Test
    void rowsAndNumbersDoNotMix() {
        Class<RaggedException> ragged = RaggedException.class;
        assertAllRefuse(
                ragged, "data[1] is a number, but data[0] is a row", List.of(new int[1], 3));
        assertAllRefuse(
                ragged, "data[1] is a row, but data[0] is a number", List.of(3, new int[1]));
        assertAllRefuse(ragged, "data[1][0] is a row", List.of(new int[1], new int[1][1]));
    }

    @Test
    void whatIsNoNumberIsNamed() {
        Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
        assertAllRefuse(illegal, "data is null", null);
        assertAllRefuse(illegal, "data[1] is null", new float[][] {{1}, null});
        assertAllRefuse(illegal, "data[1][0] is null", new Float[][] {{1f}, {null}});
        assertAllRefuse(illegal, "data[0][1] is a java.lang.String", List.of(List.of(1, "2")));
        assertAllRefuse(illegal, "data[0] is a java.util", List.of(Set.of(1)));
    }

    @Test
    void dataThatContainsItselfIsRefused() {
        List<Object> list = new ArrayList<>();
        list.add(list);
        list.add(list);
        assertAllRefuse(ShapeException.class, "32", list);
        Object[] array = new Object[1];
        array[0] = array;
        assertAllRefuse(ShapeException.class, "32", array);
    }

    @Test
    void thirtyTwoAxesAreTheLimit() {
        Object data = shared(new int[1], 1, 31);
        assertEquals(32, Tensor.of(data).dim());
        assertEquals(32, Batch.of(data).values().dim());
        assertAllRefuse(ShapeException.class, "32", List.of(data));
    }

    private static Object shared(Object row, int copies, int levels) {
        for (int level = 0; level < levels; level++) {
            row = Collections.nCopies(copies, row).toArray();
        }
        return row;
    }

    @Test
    void sharedRowsThatMultiplyAreRefusedWithoutWalkingThem() {
        assertAllRefuse(OutOfMemoryError.class, "", shared(new float[1000], 1000, 4));
        assertAllRefuse(ShapeException.class, "", shared(new float[1000], 1000, 8));
        assertAllRefuse(ShapeException.class, "", shared(new float[7], 7, 30));
    }

    @Test
    void sharedRowsOfNothingAreNotWalkedEither() {
        Object data = shared(new float[0], 1000, 5);
        long[] shape = {1000, 1000, 1000, 1000, 1000, 0};
        assertArrayEquals(shape, Tensor.of(data).shape());
        assertArrayEquals(shape, Batch.of(data).values().shape());
        assertEquals(1_000_000, Ragged.of(data).offsets().getLong(-1));
    }

    @Test
    void oneHugeRowIsNamed() {
        double[][] rows = new double[1_000_000][0];
        rows[0] = new double[10_000_000];
        assertRefused(RaggedException.class, "data[1]", () -> Tensor.of(rows));
        Collections.swap(Arrays.asList(rows), 0, 77);
        assertRefused(OutOfMemoryError.class, "[77]", () -> Batch.of(rows));
    }

    /** An empty row whose reading, which comes after that of the list, changes the list. */
    private static Iterable<Integer> changing(List<Integer> list, int length) {
        return () -> {
            list.clear();
            list.addAll(Collections.nCopies(length, 1));
            return Collections.emptyIterator();
        };
    }

    @Test
    void aRowThatChangesBetweenScanAndCopyIsRefused() {
        Class<ConcurrentModificationException> changed = ConcurrentModificationException.class;
        IntFunction<Object> changesTo =
                length -> {
                    List<Integer> row = new LinkedList<>(List.of(1));
                    return List.of(row, changing(row, length));
                };
        assertThrows(changed, () -> Batch.of(changesTo.apply(9999)));
        assertThrows(changed, () -> Ragged.of(changesTo.apply(9999)));
        assertThrows(changed, () -> Ragged.of(changesTo.apply(0)));
    }

    @Test
    void rowsSwappedByAnotherThreadGiveAWholeResultOrAnException() throws InterruptedException {
        float[] good = {1, 1, 1, 1, 1, 1, 1, 1};
        float[][] rows = new float[500][];
        Arrays.fill(rows, good);
        float[][] replacements = {new float[100_000], good, null, good, new float[1], good};
        AtomicBoolean done = new AtomicBoolean();
        Thread swapper =
                new Thread(
                        () -> {
                            for (int i = 0; !done.get(); i = (i + 1) % replacements.length) {
                                rows[250] = replacements[i];
                            }
                        });
        swapper.start();
        int whole = 0;
        int refused = 0;
        try {
            while (whole < 200 || refused < 200) {
                try (Tensor tensor = Tensor.of(rows);
                        Tensor sum = tensor.sum()) {
                    assertEquals(4000, sum.getFloat());
                    whole++;
                } catch (IllegalArgumentException | ConcurrentModificationException refusal) {
                    assertTrue(refusal.getMessage().matches("data(\\[250]| changed).*"));
                    refused++;
                }
            }
        } finally {
            done.set(true);
            swapper.join();
        }
    }

    @Test
    void errorsOfTheCoreHaveTheirJavaTypes() {
        Tensor grid = Tensor.zeros(2, 3);
        assertThrows(ShapeException.class, () -> grid.add(Tensor.zeros(4)));
        assertThrows(ShapeException.class, () -> Tensor.zeros(new long[33]));
        assertThrows(ShapeException.class, () -> Tensor.zeros(1L << 40, 1L << 40));
        assertThrows(OutOfMemoryError.class, () -> Tensor.zeros(1L << 50));
        assertThrows(IndexOutOfBoundsException.class, () -> grid.get(2));
        assertThrows(IllegalArgumentException.class, () -> grid.add((Tensor) null));
        assertThrows(ArithmeticException.class, () -> Tensor.of(1).floorDivide(0));
        assertHolds("0.0", grid.sum());
    }
}
