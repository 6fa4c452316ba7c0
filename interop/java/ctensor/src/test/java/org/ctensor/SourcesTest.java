package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.IntBuffer;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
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
                () -> new ArrayList<>(row),
                () -> Collections.unmodifiableList(row),
                () -> List.of(BigInteger.ZERO, new AtomicLong(2)),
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

    private static List<Object> computed(int size, IntFunction<Object> item) {
        return new AbstractList<>() {
            @Override
            public Object get(int index) {
                return item.apply(index);
            }

            @Override
            public int size() {
                return size;
            }
        };
    }

    @Test
    void aListThatComputesItsRowsIsReadOnce() {
        int[] buffer = new int[1];
        AtomicInteger calls = new AtomicInteger();
        List<Object> view =
                computed(3, i -> IntBuffer.wrap(buffer).put(calls.incrementAndGet()).array());
        assertHolds("[[1], [2], [3]]", Tensor.of(view));
        assertHolds("[[4], [5], [6]]", Batch.of(Collections.unmodifiableList(view)).values());
        assertHolds("[7, 8, 9]", Ragged.of(view.subList(0, 3)).values());
        assertHolds("[[[10], [11], [12]]]", Tensor.of(List.of(view), DType.INT64));
        assertEquals(12, calls.get());
        AtomicLong counter = new AtomicLong();
        assertHolds(
                "[0, 1, 2]", Tensor.of(computed(3, i -> counter.getAndSet(i) < 0 ? 0 : counter)));
    }

    @Test
    void lazyRowsMayTurnOutOtherThanTheFirst() {
        assertHolds(
                "[[1.0], [2.0], [3.5]]",
                Tensor.of(Stream.of(new int[] {1}, new int[] {2}, new float[] {3.5f})));
        assertRefused(
                RaggedException.class,
                "data[2] has length 2",
                () -> Tensor.of(Stream.of(new int[1], new int[1], new int[2])));
        assertHolds(
                "[[1], [3]]",
                Tensor.of(
                        Stream.of(new int[] {1}, new int[] {2}, new int[] {3})
                                .filter(row -> row[0] != 2)));
        assertRefused(
                IllegalStateException.class,
                "third",
                () ->
                        Tensor.of(
                                computed(
                                        3,
                                        i -> {
                                            if (i == 2) {
                                                throw new IllegalStateException("third");
                                            }
                                            return new int[4];
                                        })));
    }

    @Test
    void listsOfBoxesMayTurnOutOtherThanTheirFirst() {
        List<List<Number>> rows =
                List.of(new ArrayList<>(List.of(1, 2.5)), new ArrayList<>(List.of(3)));
        assertHolds("[[1.0, 2.5], [3.0, 0.5]]", Batch.builder().padValue(0.5).of(rows).values());
        assertHolds("[1.0, 2.5, 3.0]", Ragged.of(rows).values());
        List<Object> holed = new ArrayList<>(Arrays.asList(1, null, 3));
        assertHolds("[1, -1, 3]", Ragged.of(List.of(holed), null, -1).values());
        assertRefused(ILLEGAL, "data[0][1] is null", () -> Batch.of(List.of(holed)));
        holed.set(1, "text");
        assertRefused(
                ILLEGAL,
                "data[0][1] is a java.lang.String",
                () -> Batch.builder().length(1).truncate(Batch.Side.RIGHT).of(List.of(holed)));
    }

    @Test
    void everyNumberIsExactWhereTheDtypeHoldsIt() {
        long odd = (1L << 53) + 1;
        LongAdder adder = new LongAdder();
        adder.add(odd);
        for (Number number :
                List.of(BigInteger.valueOf(odd), new BigDecimal(odd), new AtomicLong(odd), adder)) {
            assertEquals(odd, Tensor.of(List.of(number), DType.INT64).getLong(0));
            assertEquals(odd, Tensor.of(number, DType.INT64).getLong());
            assertEquals(odd, Tensor.of(new Long[1], null, number).getLong(0));
            assertEquals(
                    odd,
                    Batch.builder()
                            .padValue(number)
                            .of(new long[][] {{1}, {}})
                            .values()
                            .getLong(1, 0));
            assertEquals(odd, Tensor.of(new long[1]).set(List.of(number), ":").getLong(0));
            assertEquals(
                    odd,
                    Batch.builder()
                            .out(Tensor.of(new long[1][1]))
                            .of(new Number[][] {{number}})
                            .values()
                            .getLong(0, 0));
            assertEquals(
                    number instanceof BigDecimal ? DType.FLOAT64 : DType.INT64,
                    Tensor.of(number).dtype());
        }
        assertEquals(odd, Tensor.of(new BigDecimal(odd + ".9"), DType.INT64).getLong());
        // Through a double this would fall on the tie, and round down.
        BigDecimal pastTie = new BigDecimal("16777217.00000000001");
        assertEquals(16777218f, Tensor.of(pastTie, DType.FLOAT32).getFloat());
        assertHolds(
                "[true, false]",
                Tensor.of(List.of(new BigDecimal("1e-999"), BigDecimal.ZERO), DType.BOOL));
    }

    @Test
    void aNumberBeyondTheDtypeIsNamed() {
        BigInteger most = BigInteger.TWO.pow(64).subtract(BigInteger.ONE);
        assertHolds("[1, -1]", Tensor.of(List.of(1, most), DType.UINT64).view(DType.INT64));
        assertRefused(ILLEGAL, "data[1] is " + most, () -> Tensor.of(List.of(1, most)));
        BigInteger below = BigInteger.valueOf(Long.MIN_VALUE).subtract(BigInteger.ONE);
        assertRefused(ILLEGAL, "data[0] is " + below, () -> Tensor.of(List.of(below), DType.INT64));
        assertRefused(
                ILLEGAL,
                "data[0] is",
                () -> Tensor.of(List.of(new BigDecimal("1e999999999")), DType.INT32));
        assertEquals(0x1p100, Tensor.of(BigInteger.TWO.pow(100), DType.FLOAT64).getDouble());
    }

    /** As other libraries' tensors are: a shape, and all elements in one flat row. */
    public static class Grid implements Iterable<Integer> {
        public Grid() {}

        public int[] shape() {
            return new int[] {2, 2};
        }

        @Override
        public Iterator<Integer> iterator() {
            return List.of(1, 2, 3, 4).iterator();
        }
    }

    @Test
    void whatStatesAShapeIsNeverReadFlat() {
        assertRefused(ILLEGAL, "registerSource", () -> Tensor.of(new Grid()));
        assertRefused(
                ILLEGAL,
                "data[0] is a " + Grid.class.getName(),
                () -> Batch.of(Stream.of(new Grid())));
    }

    @Test
    void aProgramMayAddASource() {
        record Point(int x, int y) {}
        record Wrapper(Object content) {}
        assertRefused(ILLEGAL, "registerSource", () -> Tensor.of(new Point(1, 2)));
        int[] buffer = new int[2];
        AtomicInteger calls = new AtomicInteger();
        Tensor.registerSource(
                Point.class,
                point -> {
                    calls.incrementAndGet();
                    return IntBuffer.wrap(buffer).put(point.x()).put(point.y()).array();
                });
        assertHolds(
                "[[1, 2], [3, 4]]", Batch.of(List.of(new Point(1, 2), new Point(3, 4))).values());
        assertEquals(2, calls.get());
        assertHolds("[6, 8]", Tensor.of(new int[] {5, 6, 7, 8}).get("{}", new Point(1, 3)));

        Tensor.registerSource(Wrapper.class, Wrapper::content);
        assertHolds("[1, -1]", Tensor.of(List.of(new Wrapper(1), new Wrapper(null)), null, -1));
        Ragged rows = Ragged.of(new int[][] {{1}, {2, 3}});
        assertHolds("[[1, 0], [2, 3]]", Batch.of(new Wrapper(rows)).values());
        assertHolds("[[[1, 0], [2, 3]]]", Batch.of(List.of(new Wrapper(rows))).values());
        Tensor.registerSource(Wrapper.class, same -> same);
        assertRefused(ILLEGAL, "whose source gives no data", () -> Tensor.of(new Wrapper(1)));
        assertRefused(ILLEGAL, "read already", () -> Tensor.registerSource(List.class, it -> it));
    }

    @Test
    void everyAxisUpToTheLastUnevenOneGetsOffsets() {
        Object documents =
                List.of(new int[][] {{1}, {2, 3}}, List.of(), Tensor.of(new int[][] {{4}, {5}}));
        Ragged deep = Ragged.of(documents);
        assertHolds("[0, 2, 2, 4]", deep.offsets());
        assertHolds(
                "[[[1, 0], [2, 3]], [[0, 0], [0, 0]], [[4, 0], [5, 0]]]", deep.toBatch().values());
        int[][][][] pairs = {{{{1, 2}}, {{3, 4}, {5, 300}}}, {{}, {}}};
        assertArrayEquals(new long[] {2, 2, 2, 2}, Ragged.of(pairs).toBatch().values().shape());
        assertRefused(ILLEGAL, "data[0][1][1][1] is 300", () -> Ragged.of(pairs, DType.INT8));

        int[][] shared = new int[400][];
        Arrays.setAll(shared, i -> IntStream.range(0, i % 3).map(j -> i).toArray());
        Object repeated = List.of(shared, new int[1][1], shared, shared);
        assertTrue(Ragged.of(repeated).toBatch().values().equal(Batch.of(repeated).values()));
    }

    @Test
    void anItemShapeFixesTheLaterAxes() {
        Batch.Builder wide = Batch.builder().itemShape(3);
        assertArrayEquals(
                new long[] {2, 0, 3}, wide.of(List.of(List.of(), new float[0])).values().shape());
        assertArrayEquals(
                new long[] {0, 3},
                Ragged.of(List.of(), null, null, new long[] {3}).values().shape());
        assertArrayEquals(
                new long[] {2, 1, 3}, wide.of(new int[][][] {{{1, 2, 3}}, {}}).values().shape());
        Class<ShapeException> shape = ShapeException.class;
        assertRefused(
                shape,
                "data[0][1] has length 2, but itemShape is [3]",
                () -> wide.of(new int[][][] {{{1, 2, 3}, {4, 5}}}));
        assertRefused(shape, "data[0][0] is a number", () -> wide.of(new int[][] {{1}}));
        assertRefused(shape, "data[0][0][0] is a row", () -> wide.of(new int[1][1][3][1]));
        assertRefused(ILLEGAL, "dim cannot", () -> wide.dim(2).of(new int[1][1][3]));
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
