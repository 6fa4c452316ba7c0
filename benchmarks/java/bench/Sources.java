package bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;

import it.unimi.dsi.fastutil.floats.FloatArrayList;

import org.ctensor.Batch;
import org.ctensor.Borrow;
import org.ctensor.DType;
import org.ctensor.Scope;
import org.ctensor.Tensor;

import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/** Sources that are no arrays, each beside a loop that knows it and fills a tensor in place. */
@SuppressWarnings("try")
final class Sources {
    record Sample(float[] features) {}

    private final int count;
    private final int width;
    private final List<Sample> samples;
    private final List<FloatArrayList> primitiveLists;
    private final List<List<Integer>> tokens = new ArrayList<>();
    private final JsonNode json;

    Sources(String shape) {
        float[][] rows = (float[][]) Data.floats(Data.sizes(shape));
        count = rows.length;
        width = rows[0].length;
        samples = new ArrayList<>(Arrays.stream(rows).map(Sample::new).toList());
        primitiveLists = new ArrayList<>();
        for (float[] row : rows) {
            FloatArrayList list = new FloatArrayList();
            for (float element : row) {
                list.add(element);
            }
            primitiveLists.add(list);
        }
        Random random = new Random(0);
        for (int row = 0; row < count; row++) {
            tokens.add(
                    random.ints(random.nextInt(1, width + 1), 1, 30_000)
                            .boxed()
                            .collect(Collectors.toList()));
        }
        try (Scope scope = Scope.open()) {
            json = new ObjectMapper().valueToTree(Tensor.of(rows).toArray(double[][].class));
            Data.check(rows, Tensor.of(samples.stream().map(Sample::features)).toArray());
            Data.check(viaPrimitiveLists().toArray(), Tensor.of(primitiveLists).toArray());
            Data.check(viaBoxes().toArray(), Batch.of(tokens).values().toArray());
            Data.check(viaJson().toArray(), Tensor.of(json).toArray());
        }
    }

    void stream() {
        Tensor.of(samples.stream().map(Sample::features)).close();
    }

    void streamByCollecting() {
        Tensor.of(samples.stream().map(Sample::features).toArray(float[][]::new)).close();
    }

    void primitiveLists() {
        Tensor.of(primitiveLists).close();
    }

    void primitiveListsByLoop() {
        viaPrimitiveLists().close();
    }

    void boxes() {
        Batch.of(tokens).close();
    }

    void boxesByLoop() {
        viaBoxes().close();
    }

    void json() {
        Tensor.of(json).close();
    }

    void jsonByLoop() {
        viaJson().close();
    }

    private Tensor viaPrimitiveLists() {
        Tensor tensor = Tensor.empty(count, width);
        try (Borrow bytes = tensor.borrow()) {
            FloatBuffer target = bytes.buffer().asFloatBuffer();
            for (FloatArrayList row : primitiveLists) {
                target.put(row.elements(), 0, row.size());
            }
        }
        return tensor;
    }

    private Tensor viaBoxes() {
        int longest = 0;
        for (List<Integer> row : tokens) {
            longest = Math.max(longest, row.size());
        }
        Tensor tensor = Tensor.zeros(new long[] {count, longest}, DType.INT32);
        try (Borrow bytes = tensor.borrow()) {
            IntBuffer target = bytes.buffer().asIntBuffer();
            for (int row = 0; row < count; row++) {
                int at = row * longest;
                for (int token : tokens.get(row)) {
                    target.put(at++, token);
                }
            }
        }
        return tensor;
    }

    private Tensor viaJson() {
        Tensor tensor = Tensor.empty(new long[] {count, width}, DType.FLOAT64);
        try (Borrow bytes = tensor.borrow()) {
            DoubleBuffer target = bytes.buffer().asDoubleBuffer();
            for (JsonNode row : json) {
                for (JsonNode element : row) {
                    target.put(element.doubleValue());
                }
            }
        }
        return tensor;
    }
}
