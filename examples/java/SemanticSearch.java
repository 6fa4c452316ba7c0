import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;

import org.ctensor.Fields;
import org.ctensor.Scope;
import org.ctensor.Tensor;
import org.ctensor.TensorFiles;
import org.ctensor.ValuesIndices;
import org.ctensor.onnxruntime.Onnx;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Finds the lines of a file that are nearest in meaning to a query.
 *
 * <p>The model folder holds {@code tokenizer.json} and {@code onnx/model.onnx} of
 * Xenova/all-MiniLM-L6-v2. It needs the module ctensor-onnxruntime.
 */
@SuppressWarnings("try") // A scope does its work without being named.
public final class SemanticSearch {
    private static final int RESULTS = 3;

    private SemanticSearch() {}

    public static void main(String[] arguments) throws IOException, OrtException {
        if (arguments.length < 3 || arguments.length > 4) {
            System.err.println("usage: SemanticSearch MODEL_FOLDER TEXT_FILE QUERY [OUT.npy]");
            System.exit(2);
        }
        List<String> lines = Files.readAllLines(Path.of(arguments[1]));
        try (Encoder encoder = new Encoder(Path.of(arguments[0]));
                Scope scope = Scope.open()) {
            Tensor embeddings = encoder.embed(lines);
            Tensor query = encoder.embed(List.of(arguments[2])).get(0);
            ValuesIndices best = embeddings.matmul(query).topk(Math.min(RESULTS, lines.size()));
            for (int rank = 0; rank < best.indices().numel(); rank++) {
                String line = lines.get(best.indices().getInt(rank));
                System.out.printf("%.3f %s%n", best.values().getFloat(rank), line);
            }
            if (arguments.length == 4) {
                TensorFiles.save(embeddings, Path.of(arguments[3]));
            }
        }
    }

    /** Turns sentences into vectors. Many threads may share one. */
    static final class Encoder implements AutoCloseable {
        private static final int MOST_TOKENS = 256;

        private final OrtEnvironment runtime = OrtEnvironment.getEnvironment();
        private final HuggingFaceTokenizer tokenizer;
        private final OrtSession model;

        Encoder(Path folder) throws IOException, OrtException {
            // Neither library has any need of the network here.
            System.setProperty("ai.djl.offline", "true");
            System.setProperty("OPT_OUT_TRACKING", "true");
            runtime.setTelemetry(false);
            tokenizer =
                    HuggingFaceTokenizer.builder()
                            .optTokenizerPath(folder.resolve("tokenizer.json"))
                            .optPadding(false)
                            .optTruncation(true)
                            .optMaxLength(MOST_TOKENS)
                            .build();
            model = runtime.createSession(folder.resolve("onnx/model.onnx").toString());
        }

        /** Gives one row of length 1 for each sentence. */
        Tensor embed(List<String> sentences) throws OrtException {
            try (Scope scope = Scope.open()) {
                Fields tokens = Fields.of(sentences.stream().map(tokenizer::encode));
                Tensor states = Onnx.run(model, tokens).get("last_hidden_state");
                return scope.keep(tokens.batch("inputIds").withValues(states).mean().normalize());
            }
        }

        @Override
        public void close() throws OrtException {
            tokenizer.close();
            model.close();
        }
    }
}
