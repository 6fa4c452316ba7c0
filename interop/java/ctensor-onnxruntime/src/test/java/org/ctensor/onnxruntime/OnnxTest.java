package org.ctensor.onnxruntime;

import static org.ctensor.onnxruntime.Models.BOOL;
import static org.ctensor.onnxruntime.Models.FLOAT;
import static org.ctensor.onnxruntime.Models.FLOAT16;
import static org.ctensor.onnxruntime.Models.INT32;
import static org.ctensor.onnxruntime.Models.INT64;
import static org.ctensor.onnxruntime.Models.STRING;
import static org.ctensor.onnxruntime.Models.input;
import static org.ctensor.onnxruntime.Models.node;
import static org.ctensor.onnxruntime.Models.output;
import static org.ctensor.onnxruntime.Models.session;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;

import org.ctensor.DType;
import org.ctensor.DataCollator;
import org.ctensor.Fields;
import org.ctensor.Scope;
import org.ctensor.Tensor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

import java.util.List;
import java.util.Map;

class OnnxTest {
    private record Request(int[] inputIds, String user) {}

    private static final List<Request> REQUESTS =
            List.of(new Request(new int[] {5}, "a"), new Request(new int[] {6, 7}, "b"));
    private static final DataCollator COLLATOR =
            DataCollator.create().padValue(9).maskOf("attentionMask", "inputIds");

    private final Scope scope = Scope.open();

    @AfterEach
    void nothingLeaks() {
        scope.close();
        assertEquals(0, Tensor.liveCount());
        assertEquals(0, Tensor.liveBytes());
    }

    private static OrtSession masking() throws OrtException {
        return session(
                input("input_ids", INT32, "batch", "tokens"),
                input("attention_mask", INT32, "batch", "tokens"),
                node("Mul", "kept", "input_ids", "attention_mask"),
                node("NonZero", "places", "kept"),
                output("kept", INT32, "batch", "tokens"),
                output("places", INT64, 2, "count"));
    }

    private static void assertRefused(String words, Executable call) {
        String message = assertThrows(IllegalArgumentException.class, call).getMessage();
        assertTrue(message.contains(words), message);
    }

    @Test
    void fieldsFeedTheInputsOfTheirNames() throws OrtException {
        try (OrtSession model = masking()) {
            Fields inputs = COLLATOR.collate(REQUESTS);
            inputs.get("inputIds");
            long before = Tensor.liveCount();
            Fields outputs = Onnx.run(model, inputs);
            assertEquals("Fields(kept=int32[2, 2], places=int64[2, 3])", outputs.toString());
            assertArrayEquals(
                    new int[][] {{5, 0}, {6, 7}}, (int[][]) outputs.get("kept").toArray());
            assertArrayEquals(
                    new long[][] {{0, 1, 1}, {0, 0, 1}},
                    (long[][]) outputs.get("places").toArray());
            outputs.close();
            assertEquals(before, Tensor.liveCount());
            assertEquals(List.of("places"), Onnx.run(model, inputs, "places").names());
            assertRefused("only [kept, places]", () -> Onnx.run(model, inputs, "logits"));

            Tensor strided = Tensor.of(new int[][] {{0, 2}, {0, 3}}).t().get(":1");
            Fields nothing =
                    Onnx.run(
                            model,
                            Fields.wrap(Map.of("InputIDs", strided, "attention-mask", strided)));
            assertArrayEquals(new long[] {2, 0}, nothing.get("places").shape());
        }
    }

    @Test
    void aMisfitNamesTheInputAndWhatTheModelWants() throws OrtException {
        try (OrtSession model = masking()) {
            assertRefused(
                    "input attention_mask, int32[batch, tokens], but the fields are [inputIds,"
                            + " user]",
                    () -> Onnx.run(model, Fields.of(REQUESTS)));
            Map<Object, String> misfits =
                    Map.of(
                            new int[1],
                            "the field inputIds has shape [1]",
                            new long[][] {{1L << 40}},
                            "inputIds[0][0] is 1099511627776",
                            new float[][] {{0.5f}},
                            "the field inputIds holds fractions",
                            List.of("text"),
                            "the field inputIds holds text");
            misfits.forEach(
                    (ids, words) -> {
                        Fields fields =
                                Fields.of(Map.of("inputIds", ids, "attentionMask", new int[1][1]));
                        assertRefused(
                                "input_ids, int32[batch, tokens], but " + words,
                                () -> Onnx.run(model, fields));
                    });
            Fields twice = Fields.of(Map.of("inputIds", new int[1][1], "InputIds", new int[1][1]));
            assertRefused("could be it", () -> Onnx.run(model, twice));
        }
    }

    @Test
    void nothingIsLeftWhenTheModelThrows() throws OrtException {
        try (OrtSession model =
                session(
                        input("table", FLOAT, "rows"),
                        input("ids", INT64, "count"),
                        node("Gather", "found", "table", "ids"),
                        output("found", FLOAT, "count"))) {
            Fields inputs =
                    Fields.of(Map.of("table", new double[] {1, 2}, "ids", new int[] {0, 7}));
            long[] before = {Tensor.liveCount(), Tensor.liveBytes()};
            String message =
                    assertThrows(OrtException.class, () -> Onnx.run(model, inputs)).getMessage();
            assertTrue(message.contains("out of data bounds"), message);
            assertArrayEquals(before, new long[] {Tensor.liveCount(), Tensor.liveBytes()});
        }
    }

    @Test
    void anOutputMayHaveAnotherShapeThanTheModelDeclares() throws OrtException {
        try (OrtSession model =
                session(
                        input("x", FLOAT, "count"),
                        node("Unique", "distinct", "x"),
                        output("distinct", FLOAT, "count"))) {
            for (float[] x : new float[][] {{1, 2}, {2, 1, 2}, {1, 1, 1, 2}}) {
                Tensor distinct = Onnx.run(model, Fields.of(Map.of("x", x))).get("distinct");
                assertArrayEquals(new float[] {1, 2}, (float[]) distinct.toArray());
            }
        }
    }

    @Test
    void textBoolsAndHalvesPass() throws OrtException {
        try (OrtSession model =
                session(
                        input("user", STRING, "batch"),
                        input("flag", BOOL, "batch"),
                        input("score", FLOAT16, "batch"),
                        node("Identity", "same", "user"),
                        node("Not", "other", "flag"),
                        node("Identity", "half", "score"),
                        node("SequenceConstruct", "several", "flag", "other"),
                        node("SequenceLength", "two", "several"),
                        output("same", STRING, "batch"),
                        output("other", BOOL, "batch"),
                        output("half", FLOAT16, "batch"),
                        output("two", INT64))) {
            record Visit(String user, boolean flag, double score) {}
            Fields outputs = Onnx.run(model, Fields.of(List.of(new Visit("é", true, 1.5))));
            assertEquals(List.of("é"), outputs.list("same"));
            assertArrayEquals(new boolean[] {false}, (boolean[]) outputs.get("other").toArray());
            assertEquals(DType.FLOAT16, outputs.get("half").dtype());
            assertEquals(1.5, outputs.get("half").getDouble(0));
            assertEquals(2L, outputs.get("two").toArray());
        }
    }

    @Test
    void anOnnxTensorIsData() throws OrtException {
        float[][] rows = {{1, 2, 3}, {4, 5, 6}};
        try (OnnxTensor tensor = OnnxTensor.createTensor(OrtEnvironment.getEnvironment(), rows)) {
            assertArrayEquals(rows, (float[][]) Tensor.of(tensor).toArray());
        }
    }
}
