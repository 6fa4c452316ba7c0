package bench;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;

import org.ctensor.DataCollator;
import org.ctensor.Fields;
import org.ctensor.Scope;
import org.ctensor.Tensor;
import org.ctensor.onnxruntime.Models;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Rows of tokens to ONNX Runtime, and the mean of each row's states back. The model only looks its
 * states up, and is timed by itself too.
 */
@SuppressWarnings("try")
final class Embedding {
    private static final int WIDTH = 384;
    private static final int VOCABULARY = 100;
    private static final DataCollator COLLATOR =
            DataCollator.create().maskOf("attentionMask", "inputIds");

    record Request(long[] inputIds) {}

    private final OrtEnvironment runtime = OrtEnvironment.getEnvironment();
    private final List<Request> requests = new ArrayList<>();
    private final OrtSession model;
    private final Map<String, OnnxTensor> ready;

    Embedding(String count) throws OrtException {
        Random random = new Random(0);
        for (int i = 0; i < Integer.parseInt(count); i++) {
            requests.add(new Request(random.longs(random.nextInt(8, 65), 1, VOCABULARY).toArray()));
        }
        model =
                Models.session(
                        Models.input("input_ids", Models.INT64, "batch", "tokens"),
                        Models.input("attention_mask", Models.INT64, "batch", "tokens"),
                        Models.constant("table", (float[][]) Data.floats(VOCABULARY, WIDTH)),
                        Models.node("Gather", "states", "table", "input_ids"),
                        Models.output("states", Models.FLOAT, "batch", "tokens", WIDTH));
        ready = inputsByHand();
        Data.check(true, Tensor.of(byHand()).allclose(Tensor.of(embed()), 1e-4, 1e-6));
    }

    float[][] embed() throws OrtException {
        try (Scope scope = Scope.open()) {
            Fields tokens = COLLATOR.collate(requests);
            Tensor states = org.ctensor.onnxruntime.Onnx.run(model, tokens).get("states");
            return tokens.batch("inputIds").withValues(states).mean().toArray(float[][].class);
        }
    }

    float[][] byHand() throws OrtException {
        Map<String, OnnxTensor> inputs = inputsByHand();
        try (OrtSession.Result result = model.run(inputs)) {
            float[][][] states = (float[][][]) result.get(0).getValue();
            float[][] means = new float[states.length][WIDTH];
            for (int row = 0; row < means.length; row++) {
                int length = requests.get(row).inputIds().length;
                float[] mean = means[row];
                for (int token = 0; token < length; token++) {
                    float[] state = states[row][token];
                    for (int i = 0; i < WIDTH; i++) {
                        mean[i] += state[i];
                    }
                }
                for (int i = 0; i < WIDTH; i++) {
                    mean[i] /= length;
                }
            }
            return means;
        } finally {
            inputs.values().forEach(OnnxTensor::close);
        }
    }

    void modelAlone() throws OrtException {
        model.run(ready).close();
    }

    private Map<String, OnnxTensor> inputsByHand() throws OrtException {
        int longest = requests.stream().mapToInt(it -> it.inputIds().length).max().orElseThrow();
        long[][] ids = new long[requests.size()][];
        long[][] mask = new long[ids.length][longest];
        for (int row = 0; row < ids.length; row++) {
            long[] tokens = requests.get(row).inputIds();
            ids[row] = Arrays.copyOf(tokens, longest);
            Arrays.fill(mask[row], 0, tokens.length, 1);
        }
        return Map.of(
                "input_ids",
                OnnxTensor.createTensor(runtime, ids),
                "attention_mask",
                OnnxTensor.createTensor(runtime, mask));
    }
}
