package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.ctensor.Batch.Side;
import org.junit.jupiter.api.Test;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

class BatchTest extends ScopedTest {
    private static final int[][] ROWS = {{1}, {2, 3, 4}, {}};

    @Test
    void padsAndKeepsTheLengths() {
        Batch batch = Batch.of(ROWS);
        assertHolds("[[1, 0, 0], [2, 3, 4], [0, 0, 0]]", batch.values());
        assertHolds("[1, 3, 0]", batch.lengths());
        assertHolds("[true, false, false]", batch.mask().get(0));
        assertHolds("[2, 3, 4]", batch.unpad().get(1));
        assertEquals(DType.FLOAT16, Batch.of(ROWS, DType.FLOAT16).values().dtype());
    }

    @Test
    void optionsActAlikeOnEveryKindOfRow() {
        int[] row = ROWS[1];
        for (Object second : List.of(row, List.of(2, 3, 4), IntBuffer.wrap(row), Tensor.of(row))) {
            List<Object> rows = List.of(ROWS[0], second);
            Batch.Builder two = Batch.builder().length(2).padValue(-1);
            assertRefused(ShapeException.class, "[1]", () -> two.of(rows));
            assertHolds("[[1, -1], [2, 3]]", two.truncate(Side.RIGHT).of(rows).values());
            assertHolds(
                    "[[-1, 1], [3, 4]]", two.truncate(Side.LEFT).side(Side.LEFT).of(rows).values());
            assertHolds("[1, 2]", two.of(rows).lengths());
            assertEquals(4, Batch.builder().multipleOf(4).of(rows).values().size(1));
        }
    }

    /** Arrays take a shorter way than lists, and small batches another than large ones. */
    @Test
    void arraysAndListsGiveOneBatchAtEverySize() {
        Random random = new Random(0);
        Batch.Builder options = Batch.builder();
        for (int round = 0; round < 200; round++) {
            long[][] rows = new long[1 + random.nextInt(round % 2 == 0 ? 8 : 900)][];
            Arrays.setAll(rows, i -> random.longs(random.nextInt(40)).toArray());
            options.padValue(random.nextInt(3) - 1).maxLength(4 * random.nextInt(12));
            options.multipleOf(1 << random.nextInt(3)).side(Side.values()[random.nextInt(2)]);
            options.truncate(Side.values()[random.nextInt(2)]);
            Batch direct = options.of(rows);
            Batch walked = options.of(List.of(rows));
            assertTrue(direct.mask().equal(walked.mask()));
            assertTrue(direct.values().equal(walked.values()));
            assertTrue(direct.lengths().equal(walked.lengths()));
        }
    }

    @Test
    void anArrayOfUnlikeRowsIsReadAsAListIs() {
        Object[] rows = {new int[] {1}, new long[] {1L << 40, 2}};
        assertHolds("[[1, 0], [1099511627776, 2]]", Batch.of(rows).values());
        int[][] withNull = {{1}, null};
        assertRefused(IllegalArgumentException.class, "data[1]", () -> Batch.of(withNull));
        assertHolds("[[1], [0]]", Batch.builder().nullValue(5).of(withNull).values());
        Batch.Builder one = Batch.builder().length(1);
        assertRefused(ShapeException.class, "data[1] has length 3", () -> one.of(ROWS));
    }

    @Test
    void aPartBelongsWhereItsBatchDoesWheneverItIsFetched() {
        Batch batch = Batch.of(ROWS);
        Tensor values;
        try (Scope inner = Scope.open()) {
            values = batch.values();
            inner.adopt(batch.mask());
        }
        assertSame(values, batch.values());
        assertHolds("[2, 3, 4]", values.get(1));
        Tensor lengths = batch.lengths();
        batch.close();
        assertRefused(IllegalStateException.class, "is closed", values::dim);
        assertRefused(IllegalStateException.class, "is closed", lengths::dim);
    }

    @Test
    void thePadValueIsExact() {
        long odd = (1L << 53) + 1;
        Batch batch = Batch.builder().dtype(DType.INT64).padValue(odd).of(ROWS);
        assertEquals(odd, batch.values().getLong(0, 1));
        assertThrows(IllegalArgumentException.class, () -> Batch.builder().padValue(odd).of(ROWS));
    }

    @Test
    void padsEveryUnevenAxis() {
        int[][][] rows = {{{1, 2}}, {{3}, {4}}};
        for (Object data : List.of(rows, List.of(Tensor.of(rows[0]), Tensor.of(rows[1])))) {
            Batch batch = Batch.of(data);
            assertHolds("[[[1, 2], [0, 0]], [[3, 0], [4, 0]]]", batch.values());
            assertHolds("[[[1, 1], [0, 0]], [[1, 0], [1, 0]]]", batch.mask(3).to(DType.INT32));
        }
    }

    @Test
    void padsSequencesOfVectors() {
        int[][][] rows = {{{1, 2}}, {{3, 4}, {5, 6}, {7, 8}}, {}};
        Batch batch = Batch.builder().length(2).side(Side.LEFT).truncate(Side.LEFT).of(rows);
        assertHolds("[[[0, 0], [1, 2]], [[5, 6], [7, 8]], [[0, 0], [0, 0]]]", batch.values());
    }

    @Test
    void fillsATensorThatIsReused() {
        Tensor out = Tensor.full(new long[] {3, 4}, 9.0);
        assertEquals(out.dataPtr(), Batch.builder().out(out).of(ROWS).values().dataPtr());
        assertHolds("[2.0, 3.0, 4.0, 0.0]", out.get(1));
        assertThrows(ShapeException.class, () -> Batch.builder().out(out).of(new int[4][1]));
    }

    @Test
    void rowsAreChosenJoinedAndShown() {
        Ragged ragged = Ragged.of(ROWS);
        Ragged joined =
                Ragged.cat(List.of(ragged.select(1), ragged.select(ragged.lengths().lt(2))));
        assertHolds("[3, 1, 0]", joined.lengths());
        assertEquals(List.of(3L, DType.INT32), List.of(joined.size(), joined.dtype()));
        Batch batch = joined.toBatch();
        assertHolds("[2, 3, 4, 1]", Ragged.of(batch).values());
        assertHolds("[[2, 3, 4, 0]]", Batch.builder().length(4).of(batch.slice(0, 1)).values());
        assertHolds("[[2, 3, 4, 1]]", Pack.of(batch, 4).values());
        assertTrue(batch.toString().startsWith("Batch"), batch.toString());
        batch.close();
        assertEquals("Batch(closed)", batch.toString());
    }

    @Test
    void shuffledBucketsFollowTheirGenerator() {
        int[] lengths = IntStream.range(1, 40).toArray();
        Object[] first = Batch.buckets(lengths, 40, Generator.seeded(1)).toArray();
        assertArrayEquals(first, Batch.buckets(lengths, 40, Generator.seeded(1)).toArray());
        assertFalse(Arrays.deepEquals(first, Batch.buckets(lengths, 40).toArray()));
    }

    @Test
    void errorsSpeakJava() {
        Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
        assertRefused(illegal, "Side.RIGHT", () -> Batch.builder().length(1).of(ROWS));
        assertRefused(illegal, "padValue", () -> Batch.builder().padValue(0.5).of(ROWS));
        assertRefused(illegal, "multipleOf", () -> Batch.builder().multipleOf(0).of(ROWS));
        assertRefused(illegal, "null", () -> Tensor.ones(1).add((Tensor) null));
        assertRefused(illegal, "not null", () -> Tensor.zeros((long[]) null));
        assertRefused(illegal, "Batch.of()", () -> Tensor.stack(ROWS));
        assertRefused(illegal, "DType.FLOAT32", () -> Tensor.of(ROWS[1]).mean());
    }

    @Test
    void noRowsMakeAnEmptyBatch() {
        assertArrayEquals(new long[] {0, 0}, Batch.of(new int[0][]).values().shape());
        assertHolds("[0]", Ragged.of(List.of()).offsets());
    }

    @Test
    void raggedRowsLieEndToEnd() {
        Ragged ragged = Ragged.of(ROWS);
        assertHolds("[1, 2, 3, 4]", ragged.values());
        assertHolds("[0, 1, 4, 4]", ragged.offsets());
        assertHolds("[1, 3, 0]", ragged.lengths());
        assertHolds("[[1, 0, 0], [2, 3, 4], [0, 0, 0]]", ragged.toBatch().values());
        Batch cut = Batch.builder().dtype(DType.FLOAT32).length(1).truncate(Side.LEFT).of(ragged);
        assertHolds("[[1.0], [4.0], [0.0]]", cut.values());
    }

    @Test
    void raggedRowsMayHoldVectors() {
        Ragged ragged = Ragged.of(new int[][][] {{}, {{1, 2}}, {{3, 4}, {5, 6}}}, DType.INT8);
        assertHolds("[[1, 2], [3, 4], [5, 6]]", ragged.values());
        assertHolds("[0, 0, 1, 3]", ragged.offsets());
        assertRefused(ShapeException.class, "rank 1", () -> Ragged.of(new int[3]));
    }
}
