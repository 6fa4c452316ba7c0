package org.ctensor.internal.pack;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.ctensor.DType;
import org.ctensor.ScopedTest;
import org.ctensor.ShapeException;
import org.ctensor.Tensor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.LinkedList;
import java.util.List;
import java.util.stream.IntStream;

class PackingTest extends ScopedTest {
    /** Widths on both sides of each threshold of the copying loops. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 32, 33, 64, 65, 1025, 2048, 2049, 5000})
    void everyPrimitiveMakesTheRoundTripAtEveryWidth(int width) {
        ShortRows.rowsSeen = Integer.MIN_VALUE;
        checkRoundTrip(width);
        ShortRows.rowsSeen = Integer.MAX_VALUE;
        checkRoundTrip(width);
    }

    private static void checkRoundTrip(int width) {
        int rows = 5000 / (width + 1) + 2;
        for (Primitive type : Primitives.ALL) {
            Class<?> element = type.arrayClass.getComponentType();
            Object[] data = (Object[]) Array.newInstance(element, 2, rows, width);
            double[] expected = new double[2 * rows * width];
            for (int i = 0; i < expected.length; i++) {
                Object row = ((Object[]) data[i / width / rows])[i / width % rows];
                byte value = (byte) (element == boolean.class ? i % 3 % 2 : i % 101);
                expected[i] = value;
                if (element == boolean.class) {
                    Array.setBoolean(row, i % width, value == 1);
                } else if (element == char.class) {
                    Array.setChar(row, i % width, (char) value);
                } else {
                    Array.setByte(row, i % width, value);
                }
            }
            Tensor kept = Tensor.of(data);
            Tensor cast = Tensor.of(data, DType.FLOAT16);
            assertEquals(type.dtype, kept.dtype());
            assertArrayEquals(new long[] {2, rows, width}, kept.shape());
            assertArrayEquals(expected, kept.flatten().toArray(double[].class));
            assertArrayEquals(expected, cast.flatten().toArray(double[].class));
            assertArrayEquals(data, (Object[]) kept.toArray());
            assertArrayEquals(data, cast.toArray(data.getClass()));
            assertTrue(kept.get(1).equal(Tensor.of(List.of((Object[]) data[1]))));
        }
    }

    @Test
    void shortRowsMoveAsWordsWhereJavaAllowsItAndAreStillChecked() {
        ShortRows.rowsSeen = Integer.MAX_VALUE;
        assertEquals(Runtime.version().feature() <= 22, ShortRows.suit(1, 12));
        for (float[] odd : new float[][] {null, new float[2], new float[4]}) {
            float[][] rows = {new float[3], new float[3], odd};
            assertRefused(IllegalArgumentException.class, "data[2]", () -> Tensor.of(rows));
            assertRefused(
                    IllegalArgumentException.class,
                    "data[2]",
                    () -> Tensor.of(Arrays.asList(rows)));
        }
        assertHolds(
                "[[1.0, 2.0], [3.0, 4.0]]",
                Tensor.of(List.of(new float[] {1, 2}, new int[] {3, 4})));
    }

    @Test
    void sourcesMixAtAnyLevel() {
        Object[] rows = {
            new int[] {1, 2},
            new Integer[] {3, 4},
            new LinkedList<>(List.of(5, 6)),
            new ArrayDeque<>(List.of(7, 8)),
            IntBuffer.wrap(new int[] {0, 9, 10, 0}, 1, 2),
            Tensor.of(new int[] {11, 0, 12}).get("::2"),
            List.of(Tensor.of(13), 14)
        };
        Tensor tensor = Tensor.of(rows);
        assertEquals(DType.INT32, tensor.dtype());
        assertHolds("[[1, 2], [3, 4], [5, 6], [7, 8], [9, 10], [11, 12], [13, 14]]", tensor);
    }

    @Test
    void mixedElementsArePromoted() {
        assertHolds("[1.0, 2.5, 1.0]", Tensor.of(List.of(1, 2.5f, true)));
        Tensor wide = Tensor.of(List.of(new int[] {1}, new long[] {Long.MAX_VALUE}));
        assertHolds("[[1], [9223372036854775807]]", wide);
    }

    @Test
    void aNumberHasRankZero() {
        Tensor scalar = Tensor.of(2.5);
        assertEquals(0, scalar.dim());
        assertEquals(2.5, scalar.toArray());
    }

    @Test
    void emptyArraysKeepTheirTypeAndRank() {
        assertArrayEquals(new long[] {0, 0}, Tensor.of(new float[0][]).shape());
        assertArrayEquals(new long[] {2, 0, 0}, Tensor.of(new long[2][0][5]).shape());
        assertEquals(DType.INT64, Tensor.of(new long[2][0][5]).dtype());
        assertEquals(DType.INT16, Tensor.of(new Short[0]).dtype());
        assertEquals(DType.FLOAT32, Tensor.of(List.of()).dtype());
    }

    @Test
    void bytesKeepTheirBitsAsUint8() {
        Tensor pixels = Tensor.of(new byte[] {-56, 3}, DType.UINT8);
        assertArrayEquals(new int[] {200, 3}, pixels.toArray(int[].class));
        assertArrayEquals(new byte[] {-56, 3}, pixels.toArray(byte[].class));
    }

    @Test
    void buffersAreReadInTheirOwnOrderAndLeftAlone() {
        for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
            for (ByteBuffer bytes :
                    List.of(ByteBuffer.allocate(16), ByteBuffer.allocateDirect(16))) {
                FloatBuffer floats =
                        bytes.order(order).asFloatBuffer().put(new float[] {1, 2, 3, 4});
                floats.position(1).limit(3);
                assertHolds("[2.0, 3.0]", Tensor.of(floats.asReadOnlyBuffer()));
                assertHolds("[2.0, 3.0]", Tensor.of(floats));
                assertEquals(1, floats.position());
            }
        }
        assertHolds("[h, i]", Tensor.of(CharBuffer.wrap("hi")));
    }

    @Test
    void longBuffersAndListsAreCastInSteps() {
        int[] numbers = IntStream.range(0, 10_000).toArray();
        List<Object> rows =
                List.of(IntBuffer.wrap(numbers), Arrays.stream(numbers).boxed().toList());
        assertArrayEquals(
                new int[][] {numbers, numbers},
                Tensor.of(rows, DType.INT16).toArray(int[][].class));
    }

    @Test
    void aLazyListMayMakeTensorsWhileItIsRead() {
        List<Integer> lazy =
                new AbstractList<>() {
                    @Override
                    public Integer get(int index) {
                        return Tensor.of(List.of(7, 8 + index), DType.INT8).getInt(1);
                    }

                    @Override
                    public int size() {
                        return 2;
                    }
                };
        assertHolds("[[1, 2], [8, 9]]", Tensor.of(List.of(List.of(1, 2), lazy), DType.INT8));
    }

    @Test
    void aBlobIsCopiedIntoItsShape() {
        byte[] pixels = {-1, 2, 3, 4};
        Tensor image = Tensor.fromBlob(pixels, DType.UINT8, 2, 2);
        pixels[0] = 0;
        assertEquals(255, image.getInt(0, 0));
        assertRefused(ShapeException.class, "4 elements", () -> Tensor.fromBlob(pixels, 3, 2));
        assertRefused(ShapeException.class, "4 elements", () -> Tensor.fromBlob(pixels, -2, -2));
        assertRefused(IllegalArgumentException.class, "flat", () -> Tensor.fromBlob("x", 1));
        assertArrayEquals(new long[] {2, 2}, Tensor.fromBlob(pixels, 2, -1).shape());
        assertRefused(ShapeException.class, "4 elements", () -> Tensor.fromBlob(pixels, 3, -1));
        assertRefused(ShapeException.class, "4 elements", () -> Tensor.fromBlob(pixels, -1, -1));
    }

    @Test
    void aBlobOfBytesIsRawAndNoOtherIsCast() {
        Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
        ByteBuffer bytes = ByteBuffer.allocate(8).order(ByteOrder.nativeOrder()).putFloat(4, 1.5f);
        assertHolds("[0.0, 1.5]", Tensor.fromBlob(bytes.array(), DType.FLOAT32, -1));
        assertHolds("[1.5]", Tensor.fromBlob(bytes.position(4), DType.FLOAT32, 1));
        assertRefused(
                illegal, "order", () -> Tensor.fromBlob(ByteBuffer.allocate(4), DType.INT32, 1));
        assertRefused(illegal, "view(", () -> Tensor.fromBlob(new int[1], DType.FLOAT32, 1));
        assertRefused(
                ShapeException.class, "whole", () -> Tensor.fromBlob(new byte[3], DType.INT16, 1));
    }

    @Test
    void arraysComeFromAnyStrides() {
        Tensor grid = Tensor.of(new int[][] {{1, 2, 3}, {4, 5, 6}});
        assertHolds("[[1, 4], [2, 5], [3, 6]]", grid.t());
        assertHolds("[[6, 4], [3, 1]]", grid.get("::-1, ::-2"));
        assertHolds("[[1, 1], [4, 4]]", grid.get(":, :1").expand(2, 2));
    }

    @Test
    void anArrayThatCannotHoldTheTensorIsRefused() {
        Tensor grid = Tensor.zeros(1, 1);
        assertRefused(ShapeException.class, "float[]", () -> grid.toArray(float[].class));
        assertRefused(IllegalArgumentException.class, "Float", () -> grid.toArray(Float[][].class));
        assertRefused(ShapeException.class, "too long", () -> grid.expand(1, 1L << 31).toArray());
        assertRefused(
                OutOfMemoryError.class, "heap", () -> grid.expand(1 << 20, 1 << 20).toArray());
        assertRefused(OutOfMemoryError.class, "heap", () -> Tensor.zeros(1 << 30, 99, 0).toArray());
    }
}
