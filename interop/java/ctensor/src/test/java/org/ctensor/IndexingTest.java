package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.ctensor.internal.ffi.Table;
import org.junit.jupiter.api.Test;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

class IndexingTest extends ScopedTest {
    private static Tensor grid() {
        return Tensor.of(new int[][] {{1, 2, 3}, {4, 5, 6}});
    }

    @Test
    void stringsTakeArguments() {
        assertHolds("[[2, 3], [5, 6]]", grid().get(":, {}:", 1));
        assertHolds("[3, 6]", grid().get("*, -1"));
        assertHolds("[[3, 1], [6, 4]]", grid().get("..., {}", new long[] {2, 0}));
        assertHolds("[[4, 5, 6]]", grid().get("{}", new boolean[] {false, true}));
        assertHolds("[5, 6]", grid().get("{}", grid().gt(4)));
        assertArrayEquals(new long[] {1, 2, 3}, grid().get("{}", (Object[]) null).shape());
        assertHolds("[[[4, 5, 6]]]", grid().get("{}", (Object[]) new int[][] {{1}}));
        assertRefused(IllegalArgumentException.class, "column", () -> grid().get("0, é"));
    }

    @Test
    void typedIndicesMeanTheSameAsStrings() {
        Index all = new Index().all();
        assertHolds("[5]", grid().get(new Index().at(-1).slice(1, -1)));
        assertHolds("[[1, 3]]", grid().get(new Index().until(1).slice(0, 3, 2)));
        assertHolds("[[6, 5, 4]]", grid().get(new Index().from(1).step(-1)));
        assertHolds("[[1], [4]]", grid().get(new Index().ellipsis().at(0).newAxis()));
        assertHolds("[[2], [5]]", grid().get(all.select(List.of(1))));
        assertHolds("[[1, 2, 3], [4, 5, 6]]", grid().get(all));
    }

    @Test
    void assignmentBroadcastsAndCasts() {
        Tensor grid = grid();
        assertSame(grid, grid.set(new float[] {7, 8, 9}, "{}", 0));
        grid.set(0, new Index().all().at(1)).set(Tensor.of(-1.0), "1, 2");
        assertHolds("[[7, 0, 9], [4, 0, -1]]", grid);
        assertThrows(ShapeException.class, () -> grid.set(new int[2], "0"));
        assertThrows(RaggedException.class, () -> grid.set(new int[][] {{1, 1, 1}, {1}}, ":"));
        assertHolds("[[7, 0, 9], [4, 0, -1]]", grid);
    }

    @Test
    void elementsAreReadAndWrittenWithACast() {
        Tensor column = Tensor.zeros(2, 3).t().get("::-1");
        column.setDouble(2.5, 0, 1).setLong(7, -1, 0).setBoolean(true, 1, 1);
        assertHolds("[[0.0, 2.5], [0.0, 1.0], [7.0, 0.0]]", column);
        assertEquals(2.5f, column.getFloat(0, -1));
        assertEquals(2, column.getInt(0, 1));
        assertFalse(column.getBoolean(0, 0));
        assertEquals(-3, Tensor.zeros(1, 1).setInt(-3).getLong());
        assertThrows(IndexOutOfBoundsException.class, () -> column.getDouble(3, 0));
        assertThrows(IndexOutOfBoundsException.class, () -> column.getDouble(Long.MIN_VALUE, 0));
        assertThrows(IndexOutOfBoundsException.class, () -> column.setFloat(1, 0));
        assertThrows(IllegalArgumentException.class, () -> Tensor.of((byte) 0).setInt(300));
    }

    @Test
    void theQuickWayToElementsAndRowsKeepsEveryRule() {
        Tensor grid = grid();
        grid.set(new int[] {7, 8, 9}, "{}", -1).set(new double[] {0, 1, 2.5}, "{}", 0L);
        grid.t().set(new int[] {-1, -2}, "{}", 1);
        assertHolds("[[0, -1, 2], [7, -2, 9]]", grid);
        assertThrows(IndexOutOfBoundsException.class, () -> grid.set(new int[3], "{}", 2));
        assertThrows(IndexOutOfBoundsException.class, () -> grid.get(":, :1").getInt(0));
        assertHolds("[[5, 5, 5], [7, -2, 9]]", grid.set(new int[] {5}, "{}", 0));
        assertEquals(
                1, Tensor.ones(1, 1, 1, 1, 1, 2).setInt(1, 0, 0, 0, 0, 0, 1).getInt(new int[6]));
        assertEquals(Table.DECLINED, Tensor.of(Table.DECLINED).getLong());
        Tensor fixed = Tensor.wrap(ByteBuffer.allocateDirect(2).asReadOnlyBuffer(), 1, 2);
        assertThrows(IllegalArgumentException.class, () -> fixed.set(new byte[2], "{}", 0));
        assertThrows(IllegalArgumentException.class, () -> fixed.setInt(1, 0, 0));
    }

    @Test
    void anyKindOfNumberIsAnExactOperand() {
        long odd = (1L << 53) + 1;
        LongAdder adder = new LongAdder();
        adder.add(odd);
        Tensor pair = Tensor.of(new long[] {odd - 1, odd});
        for (Number number :
                List.of(new AtomicLong(odd), adder, BigInteger.valueOf(odd), new BigDecimal(odd))) {
            assertHolds("[false, true]", pair.eq(number));
            assertHolds("[-1, 0]", pair.sub(number));
            assertEquals(odd, pair.clone().fill_(number).getLong(0));
            assertEquals(odd, pair.clone().set(number, "0").getLong(0));
        }
        assertHolds("[3]", Tensor.of(new int[] {1}).add(new AtomicInteger(2)));
        assertHolds("[1.5]", Tensor.of(new int[] {1}).add(new BigDecimal("0.5")));
    }

    @Test
    void theLargestUnsignedValueCanBeWritten() {
        BigInteger beyond = BigInteger.TWO.pow(64);
        Tensor tensor = Tensor.zeros(new long[] {1}, DType.UINT64);
        assertEquals(-1, tensor.fill_(beyond.subtract(BigInteger.ONE)).view(DType.INT64).getLong());
        assertRefused(IllegalArgumentException.class, "18446744073709551615", tensor::getLong);
        assertRefused(IllegalArgumentException.class, "64 bits", () -> tensor.fill_(beyond));
    }

    @Test
    void looseNumbersAreAxesEverywhere() {
        Tensor images = Tensor.randn(2, 3, 4, 5);
        assertArrayEquals(images.mean(2, 3).shape(), images.std(2, 3).shape());
    }

    @Test
    void aTensorDescribesItself() {
        Tensor view = grid().t();
        assertArrayEquals(new long[] {1, 3}, view.stride());
        assertEquals(List.of(2L, 6L), List.of(view.size(-1), view.numel()));
        assertFalse(view.isContiguous());
        assertEquals("tensor([1, 2])", Tensor.of(new long[] {1, 2}).toString());
    }

    @Test
    void callsMayHaveManyArgumentsAndResults() {
        List<Tensor> rows = Tensor.stack(Collections.nCopies(1000, grid())).unbind();
        assertEquals(1000, rows.size());
        assertEquals(1, grid().unique(true, false).size());
        assertHolds("[[1, 2, 3], [4, 5, 6]]", rows.get(999));
    }
}
