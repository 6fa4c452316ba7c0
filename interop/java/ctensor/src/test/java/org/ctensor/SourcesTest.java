package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.nio.IntBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Every kind of row, through every way in. */
class SourcesTest extends ScopedTest {
    private static final Class<IllegalArgumentException> ILLEGAL = IllegalArgumentException.class;

    /** Each gives a fresh row of 0 and 2. */
    static Stream<Supplier<Object>> rows() {
        List<Integer> row = List.of(0, 2);
        return Stream.of(
                () -> new int[] {0, 2},
                () -> row,
                () -> IntBuffer.wrap(new int[] {0, 2}),
                () -> Tensor.of(row),
                () -> new ConcurrentLinkedQueue<>(row),
                () -> new TreeMap<>(Map.of("a", 0, "b", 2)).values(),
                () -> new TreeSet<>(row),
                () -> new LinkedHashSet<>(row),
                () -> (Iterable<Integer>) row::iterator,
                row::iterator,
                row::stream,
                () -> IntStream.of(0, 2),
                () -> LongStream.of(0, 2).parallel());
    }

    @ParameterizedTest
    @MethodSource("rows")
    void goesInEveryWay(Supplier<Object> row) {
        assertHolds("[0, 2]", Tensor.of(row.get()));
        assertHolds("[[5, 6], [0, 2]]", Tensor.of(List.of(new int[] {5, 6}, row.get())));
        assertHolds("[[0, 2], [7, 0]]", Batch.of(Stream.of(row.get(), List.of(7))).values());
        assertHolds("[7, 0, 2]", Ragged.of(List.of(List.of(7), row.get())).values());
        assertHolds("[0, 2, 0, 2]", Tensor.cat(Stream.of(row.get(), row.get())));
        assertHolds("[5, 7]", Tensor.arange(5, 8).get("{}", row.get()));
        assertHolds("[5, 7]", Tensor.arange(5, 8).get(new Index().select(row.get())));
        assertHolds("[1.0, 0.0, 2.0]", Tensor.ones(3).set(row.get(), "1:"));
    }

    @Test
    void aStreamMayFillOneBufferAgainAndAgain() {
        int[] array = new int[1];
        List<Integer> list = new ArrayList<>(List.of(0));
        Tensor tensor = Tensor.of(array);
        List<IntFunction<Object>> refills =
                List.of(
                        i -> IntBuffer.wrap(array).put(0, i).array(),
                        i -> IntBuffer.wrap(array).put(0, i),
                        i -> list.set(0, i) < 0 ? null : list,
                        i -> tensor.fill_(i));
        for (IntFunction<Object> refill : refills) {
            assertHolds("[[0], [1], [2]]", Tensor.of(IntStream.range(0, 3).mapToObj(refill)));
            Stream<Object> nested = IntStream.range(0, 2).mapToObj(i -> List.of(refill.apply(i)));
            assertHolds("[[[0]], [[1]]]", Batch.of(nested).values());
        }
    }

    @Test
    void whatHasNoOrderOrNoNumbersIsRefused() {
        assertRefused(ILLEGAL, "no order", () -> Tensor.of(new HashSet<>(List.of(1, 2))));
        assertRefused(ILLEGAL, "no order", () -> Tensor.of(new PriorityQueue<>(List.of(1, 2))));
        assertRefused(ILLEGAL, "data[0] is a", () -> Tensor.of(List.of(Path.of("a/b"))));
        assertRefused(ILLEGAL, "data[1] is a java.lang.String", () -> Tensor.of(Stream.of(1, "2")));
        assertRefused(ILLEGAL, "got a java.lang.String", () -> Tensor.cat("text"));
        assertRefused(ILLEGAL, "got a org.ctensor.Tensor", () -> Tensor.cat(Tensor.eye(2), 1));
    }

    @Test
    void whatIsEndlessIsRefused() {
        float[] row = new float[1000];
        Object[] loop = new Object[1];
        loop[0] = loop;
        Class<ShapeException> shape = ShapeException.class;
        assertRefused(shape, "MiB", () -> Tensor.of(Stream.generate(() -> 1)));
        assertRefused(shape, "MiB", () -> Batch.of(Stream.generate(() -> row)));
        assertRefused(shape, "MiB", () -> Ragged.of(List.of(DoubleStream.generate(() -> 1))));
        assertRefused(shape, "32", () -> Tensor.of(Stream.of((Object) loop)));
    }

    @Test
    void nullsOfTypedArraysTakeTheirType() {
        assertEquals(DType.INT16, Tensor.of(new Short[2], null, -1).dtype());
        Batch none = Batch.builder().nullValue(0).of(new float[2][][]);
        assertArrayEquals(new long[] {2, 0, 0}, none.values().shape());
        assertHolds("[0, 0]", Batch.builder().nullValue(0).of(Arrays.asList(null, null)).lengths());
        assertRefused(ILLEGAL, "nullValue", () -> Tensor.of(new Short[2]));
    }

    @Test
    void assignedBoxesAreCastOnceAndMustFit() {
        Tensor ids = Tensor.zeros(new long[] {2}, DType.INT64);
        assertHolds("[16777217, 0]", ids.set(List.of(16777217, 0.5f), ":"));
        Tensor bytes = Tensor.zeros(new long[] {1}, DType.INT8);
        assertRefused(ILLEGAL, "data[0] is 300", () -> bytes.set(List.of(300), ":"));
        assertHolds("[44]", bytes.set(new int[] {300}, ":"));
    }

    @Test
    void aHugeValueIsRefusedBeforeItIsCopied() {
        List<float[]> huge = Collections.nCopies(100_000, new float[100_000]);
        assertRefused(
                ShapeException.class, "[100000, 100000]", () -> Tensor.ones(3).set(huge, ":"));
    }

    @Test
    void aValueOutOfRangeDoesNotComeOutEither() {
        Tensor ids = Tensor.of(new long[][] {{1, 2}, {1L << 40, 4}});
        assertRefused(ILLEGAL, "1099511627776", () -> ids.getInt(1, 0));
        assertRefused(ILLEGAL, "tensor[0][1]", () -> ids.t().toArray(int[][].class));
        assertRefused(ILLEGAL, "NaN", () -> Tensor.of(Float.NaN).getLong());
        assertRefused(ILLEGAL, "-1", () -> Tensor.of(new short[] {-1}).toArray(char[].class));
        Tensor far = Tensor.zeros(5000).setInt(200, 4999);
        assertRefused(ILLEGAL, "tensor[4999] is 200.0", () -> far.toArray(byte[].class));
    }
}
