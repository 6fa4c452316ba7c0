package bench;

import bench.Tables.Row;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The rows on records, the optional modules, and sources that are no arrays. */
final class DataRows {
    private static final String MODEL = "the model alone";

    static final Map<String, String> PEERS =
            Map.of(
                    "Records.byArrays", "a loop into arrays",
                    "Records.byBuffers", "a loop into buffers",
                    "Embedding.byHand", "nested arrays",
                    "Embedding.modelAlone", MODEL,
                    "Sources.streamByCollecting", "collecting them first");

    private DataRows() {}

    static List<Row> all() {
        String[] records = {"Records.join", "Records.byArrays", "Records.byBuffers"};
        String[] embedding = {"Embedding.embed", "Embedding.byHand", "Embedding.modelAlone"};
        String[] stream = {"Sources.stream", "Sources.streamByCollecting"};
        return List.of(
                row("G", "64 records of five fields to Fields", 0.5, "64", records),
                row("G", "100,000 records of five fields to Fields", 0.9, "100000", records),
                lessTheModel(
                        row(
                                "G",
                                "32 token rows to ONNX Runtime and back, less the model",
                                5,
                                "32",
                                embedding)),
                row(
                        "G",
                        "an Arrow column of 4096 lists to a Batch",
                        3,
                        "4096",
                        "ArrowColumn.pad",
                        "ArrowColumn.padByLoop"),
                row("H", "64 x 8 floats from a stream", 0.6, "64x8", stream),
                row("H", "1024 x 128 floats from a stream", 0.6, "1024x128", stream),
                againstLoop("1024 fastutil lists", "primitiveLists"),
                againstLoop("1024 boxed lists, padded", "boxes"),
                againstLoop("a JsonNode of 1024 x 128", "json"));
    }

    private static Row row(
            String table, String name, double target, String size, String... methods) {
        Row row = new Row(name, target).inTurns(size, methods);
        row.table = table;
        return row;
    }

    private static Row againstLoop(String name, String method) {
        return row("H", name, 0.7, "1024x128", "Sources." + method, "Sources." + method + "ByLoop");
    }

    /** Takes the model's median from the other contestants' times. */
    private static Row lessTheModel(Row row) {
        var whole = row.forks.remove(0);
        return row.with(
                () -> {
                    Map<String, List<Double>> seconds = whole.call();
                    List<Double> model = new ArrayList<>(seconds.remove(MODEL));
                    model.sort(null);
                    double median = model.get(model.size() / 2);
                    seconds.values().forEach(times -> times.replaceAll(time -> time - median));
                    return seconds;
                });
    }
}
