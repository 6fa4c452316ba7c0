import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;

import org.apache.spark.SparkFiles;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.ctensor.DType;
import org.ctensor.DataCollator;
import org.ctensor.Fields;
import org.ctensor.Scope;
import org.ctensor.Tensor;
import org.ctensor.TensorFiles;
import org.ctensor.onnxruntime.Onnx;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * A Spark job that takes rows through all-MiniLM-L6-v2, and scores each row's embedding against the
 * row's own taste and against some topics.
 *
 * <p>A row has an {@code id}, an array of {@code input_ids}, and a dense or sparse ML vector {@code
 * taste}. The topics are broadcast as a tensor, and the scores are collected as {@link Fields}.
 */
@SuppressWarnings("try") // A scope does its work without being named.
public final class SparkEmbeddings {
    private static final int BATCH_SIZE = 32;
    private static final int PARTITIONS = 2;
    private static final DataCollator COLLATOR =
            DataCollator.create()
                    .maskOf("attention_mask", "input_ids")
                    .dtype("taste", DType.FLOAT32);

    private SparkEmbeddings() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 4) {
            System.err.println(
                    "usage: SparkEmbeddings MODEL.onnx ROWS.json TOPICS.npy OUT.safetensors");
            System.exit(2);
        }
        try (SparkSession spark = SparkSession.builder().getOrCreate();
                Scope scope = Scope.open()) {
            JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
            // Spark gives the workers a linked file under the name of its target.
            Path weights = Path.of(arguments[0]).toRealPath();
            context.addFile(weights.toString());
            String model = weights.getFileName().toString();
            Broadcast<Tensor> topics = context.broadcast(TensorFiles.load(Path.of(arguments[2])));

            StructType schema =
                    StructType.fromDDL("id long, input_ids array<int>")
                            .add("taste", SQLDataTypes.VectorType());
            Dataset<Row> rows =
                    spark.read().schema(schema).option("mode", "FAILFAST").json(arguments[1]);
            List<Fields> parts =
                    rows.repartition(PARTITIONS)
                            .javaRDD()
                            .mapPartitions(some -> score(some, model, topics.value()))
                            .collect();

            Map<String, Tensor> scores = new HashMap<>();
            for (String name : List.of("id", "affinity", "topics")) {
                scores.put(name, Tensor.cat(parts.stream().map(part -> part.get(name))));
            }
            TensorFiles.save(scores, Path.of(arguments[3]));
            parts.forEach(Fields::close);
        }
    }

    private static Iterator<Fields> score(Iterator<Row> rows, String model, Tensor topics)
            throws OrtException {
        OrtEnvironment runtime = OrtEnvironment.getEnvironment();
        runtime.setTelemetry(false);
        List<Fields> parts = new ArrayList<>();
        try (OrtSession session = runtime.createSession(SparkFiles.get(model))) {
            while (rows.hasNext()) {
                List<Row> batch = new ArrayList<>();
                while (rows.hasNext() && batch.size() < BATCH_SIZE) {
                    batch.add(rows.next());
                }
                parts.add(score(batch, session, topics));
            }
        }
        return parts.iterator();
    }

    private static Fields score(List<Row> rows, OrtSession session, Tensor topics)
            throws OrtException {
        try (Scope scope = Scope.open()) {
            Fields batch = COLLATOR.collate(rows);
            Tensor ids = batch.get("input_ids");
            Map<String, Tensor> inputs =
                    Map.of(
                            "input_ids",
                            ids,
                            "attention_mask",
                            batch.get("attention_mask"),
                            "token_type_ids",
                            Tensor.zerosLike(ids));
            Tensor states = Onnx.run(session, Fields.wrap(inputs)).get("last_hidden_state");
            Tensor embeddings = batch.batch("input_ids").withValues(states).mean().normalize();
            Tensor affinity = embeddings.mul(batch.get("taste")).sum(1);
            Map<String, Tensor> scores =
                    Map.of(
                            "id",
                            batch.get("id"),
                            "affinity",
                            affinity,
                            "topics",
                            embeddings.matmul(topics.t()));
            return scope.keep(Fields.wrap(scores));
        }
    }
}
