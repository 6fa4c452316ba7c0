package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.math.BigInteger;
import java.util.List;

/** Jackson 2 and 3, with no set-up. */
class JsonTest extends ScopedTest {
    record Reply(Tensor scores, Batch tokens, Ragged spans) {}

    interface Mapper {
        String write(Object value) throws Exception;

        <T> T read(String text, Class<T> type) throws Exception;
    }

    static List<Mapper> mappers() {
        var second = new com.fasterxml.jackson.databind.ObjectMapper();
        var third = new tools.jackson.databind.ObjectMapper();
        return List.of(
                new Mapper() {
                    @Override
                    public String write(Object value) throws Exception {
                        return second.writeValueAsString(value);
                    }

                    @Override
                    public <T> T read(String text, Class<T> type) throws Exception {
                        return second.readValue(text, type);
                    }
                },
                new Mapper() {
                    @Override
                    public String write(Object value) {
                        return third.writeValueAsString(value);
                    }

                    @Override
                    public <T> T read(String text, Class<T> type) {
                        return third.readValue(text, type);
                    }
                });
    }

    @ParameterizedTest
    @MethodSource("mappers")
    void tensorsAndRowsAreNestedArrays(Mapper json) throws Exception {
        String text = "{\"scores\":[[0.1,2.0]],\"tokens\":[[1],[2,3]],\"spans\":[[],[true]]}";
        Reply reply =
                new Reply(
                        Tensor.of(new float[][] {{0.1f, 2}}),
                        Batch.of(new byte[][] {{1}, {2, 3}}),
                        Ragged.of(new boolean[][] {{}, {true}}));
        assertEquals(text, json.write(reply));
        Reply back = json.read(text, Reply.class);
        assertEquals(text, json.write(back));
        assertEquals(
                List.of(DType.FLOAT64, DType.INT64, DType.BOOL),
                List.of(back.scores.dtype(), back.tokens.dtype(), back.spans.dtype()));
        assertEquals("[[1],[2,3]]", json.write(Pack.of(reply.tokens, 4)));
    }

    @ParameterizedTest
    @MethodSource("mappers")
    void everyDtypeIsWrittenAsNumbers(Mapper json) throws Exception {
        for (DType dtype : DType.values()) {
            String one = dtype == DType.BOOL ? "true" : dtype.isFloatingPoint() ? "1.0" : "1";
            assertEquals("[" + one + "]", json.write(Tensor.of(new int[] {1}, dtype)));
            assertEquals(one, json.write(Tensor.of(1, dtype)));
            assertEquals("[[],[" + one + "]]", json.write(Ragged.of(new int[][] {{}, {1}}, dtype)));
            assertEquals(1, json.read(one, Tensor.class).getLong());
        }
        assertEquals("[200]", json.write(Tensor.of(new int[] {200}, DType.UINT8)));
    }

    @ParameterizedTest
    @MethodSource("mappers")
    void extremeNumbersComeBackExactly(Mapper json) throws Exception {
        BigInteger most = BigInteger.TWO.pow(64).subtract(BigInteger.ONE);
        for (String text :
                List.of(
                        "[\"NaN\",\"Infinity\",\"-Infinity\",1.0E-300]",
                        "[9007199254740993,-1]",
                        "[[" + most + "],[0]]",
                        "[[],[]]")) {
            assertEquals(text, json.write(json.read(text, Tensor.class)));
        }
    }

    @ParameterizedTest
    @MethodSource("mappers")
    void badDataIsRefusedWithItsPlace(Mapper json) {
        for (String text : List.of("[[1],[2,3]]", "[1,null]", "[1,\"2\"]", "[1,{\"a\":2}]")) {
            Exception refusal = assertThrows(Exception.class, () -> json.read(text, Tensor.class));
            assertTrue(refusal.getMessage().contains("data[1]"), refusal.getMessage());
        }
    }
}
