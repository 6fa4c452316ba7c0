package org.ctensor.arrow;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.UInt4Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.complex.impl.UnionListWriter;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.ctensor.Batch;
import org.ctensor.DType;
import org.ctensor.DataCollator;
import org.ctensor.Fields;
import org.ctensor.Ragged;
import org.ctensor.Scope;
import org.ctensor.Tensor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

class ArrowTest {
    private final RootAllocator memory = new RootAllocator();
    private final List<FieldVector> vectors = new ArrayList<>();
    private final Scope scope = Scope.open();

    /** The allocator fails if the core still holds any of its memory. */
    @AfterEach
    void nothingLeaksOnEitherSide() {
        vectors.forEach(FieldVector::close);
        memory.close();
        scope.close();
        assertEquals(0, Tensor.liveCount());
        assertEquals(0, Tensor.liveBytes());
    }

    private <T extends FieldVector> T closing(T vector) {
        vectors.add(vector);
        return vector;
    }

    private ListVector lists(String name, int[]... rows) {
        ListVector vector = closing(ListVector.empty(name, memory));
        UnionListWriter writer = vector.getWriter();
        for (int row = 0; row < rows.length; row++) {
            writer.setPosition(row);
            if (rows[row] != null) {
                writer.startList();
                Arrays.stream(rows[row]).forEach(writer::writeInt);
                writer.endList();
            }
        }
        vector.setValueCount(rows.length);
        return vector;
    }

    private static String valuesOf(FieldVector vector) {
        return IntStream.range(0, vector.getValueCount())
                .mapToObj(vector::getObject)
                .toList()
                .toString()
                .replace(" ", "");
    }

    private static void assertRefused(String words, Executable call) {
        String message = assertThrows(IllegalArgumentException.class, call).getMessage();
        assertTrue(message.contains(words), message);
    }

    @Test
    void aListColumnIsRows() {
        ListVector ids = lists("ids", new int[] {7}, new int[0], new int[] {8, 9});
        int[][] padded = {{7, -1}, {-1, -1}, {8, 9}};
        assertArrayEquals(
                padded, Batch.builder().padValue(-1).of(ids).values().toArray(int[][].class));
        assertArrayEquals(new int[][] {{7}, {}, {8, 9}}, Ragged.of(ids).toArray(int[][].class));
        assertArrayEquals(new long[] {2, 3, 2}, Batch.of(List.of(ids, ids)).values().shape());
        assertRefused("data[1]", () -> Tensor.of(ids));
    }

    @Test
    void nullsAreNamedOrFilled() {
        IntVector ints = closing(new IntVector("ints", memory));
        ints.setSafe(0, 7);
        ints.setValueCount(2);
        assertRefused("data[1]", () -> Tensor.of(ints));
        assertArrayEquals(new int[] {7, -1}, (int[]) Tensor.of(ints, null, -1).toArray());
        assertArrayEquals(
                new int[][] {{7, -1}}, (int[][]) Tensor.of(List.of(ints), null, -1).toArray());
        ListVector holed = lists("holed", null, new int[] {1});
        assertRefused("data[0]", () -> Batch.of(holed));
        assertArrayEquals(
                new long[] {0, 1},
                Batch.builder().nullValue(0).of(holed).lengths().toArray(long[].class));
    }

    @Test
    void aVectorThatWasNeverFilledIsEmpty() {
        Tensor none = Tensor.of(closing(new IntVector("none", memory)));
        assertEquals(DType.INT32, none.dtype());
        assertArrayEquals(new long[] {0}, none.shape());
        assertEquals(0, Ragged.of(lists("none")).size());
    }

    @Test
    void unsignedNumbersAndDecimalsKeepTheirValues() {
        UInt4Vector unsigned = closing(new UInt4Vector("unsigned", memory));
        unsigned.setSafe(0, -1);
        unsigned.setValueCount(1);
        assertEquals(unsigned.getValueAsLong(0), Tensor.of(unsigned).getLong(0));
        DecimalVector decimals = closing(new DecimalVector("decimals", memory, 20, 1));
        decimals.setSafe(0, new BigDecimal("9007199254740993.0"));
        decimals.setValueCount(1);
        assertEquals(9007199254740993L, Tensor.of(decimals, DType.INT64).getLong(0));
    }

    @Test
    void theCodesOfADictionaryAreNotTakenForValues() {
        FieldType coded =
                new FieldType(
                        true, MinorType.INT.getType(), new DictionaryEncoding(1, false, null));
        assertRefused("decode", () -> Tensor.of(closing(new IntVector("codes", coded, memory))));
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "BFLOAT16")
    void everyDtypeMakesTheRoundTrip(DType dtype) {
        Tensor tensor = Tensor.arange(12).view(2, 3, 2).transpose(1, 2).to(dtype);
        Tensor back = Tensor.of(closing(Arrow.toVector("x", tensor, memory)));
        assertEquals(dtype, back.dtype());
        assertTrue(back.equal(tensor));
    }

    @Test
    void aVectorSharesItsTensorAndOutlivesIt() {
        Tensor tensor = Tensor.of(new float[] {1, 2});
        FieldVector vector = closing(Arrow.toVector("x", tensor, memory));
        tensor.add_(1).close();
        assertEquals("x", vector.getName());
        assertEquals("[2.0,3.0]", valuesOf(vector));
    }

    @Test
    void aTableIsFieldsAndComesBack() {
        record Sample(int[] labels, float score, String note) {}
        Fields fields =
                Fields.of(
                        List.of(
                                new Sample(new int[] {1}, 0.5f, "é"),
                                new Sample(new int[] {2, 3}, 2, null)));
        try (VectorSchemaRoot table = Arrow.toRoot(fields, memory)) {
            assertEquals("[[1],[2,3]]", valuesOf(table.getVector("labels")));
            assertEquals("[é,null]", valuesOf(table.getVector("note")));
            Fields back = DataCollator.create().maskOf("mask", "labels").collate(table);
            assertArrayEquals(
                    new int[][] {{1, -100}, {2, 3}}, (int[][]) back.get("labels").toArray());
            assertArrayEquals(new float[] {0.5f, 2}, (float[]) back.get("score").toArray());
            assertEquals(Arrays.asList("é", null), back.list("note"));
            assertRefused("Fields.of", () -> Tensor.of(table));
        }
        assertRefused(
                "only text",
                () ->
                        Arrow.toRoot(
                                Fields.of(List.of(Map.of("x", 1, "y", Thread.State.NEW))), memory));
    }

    @Test
    void aStructIsANestedRecord() {
        StructVector point = closing(StructVector.empty("point", memory));
        IntVector x =
                point.addOrGet("x", FieldType.nullable(MinorType.INT.getType()), IntVector.class);
        x.setSafe(0, 5);
        point.setIndexDefined(0);
        point.setValueCount(1);
        assertEquals(5, Fields.of(VectorSchemaRoot.of(point)).get("point.x").getInt(0));
        point.setNull(0);
        assertEquals(
                Arrays.asList((Object) null), Fields.of(VectorSchemaRoot.of(point)).list("point"));
    }
}
