package bench;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;

import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/**
 * Measures the Java rows, and writes them to the JSON file that its argument names.
 *
 * <p>The contestants take turns inside one JVM. JavaCPP gets a JVM of its own, since its build of
 * libtorch and DJL's cannot share one. {@code -Drounds=3} repeats each JVM, and {@code -Djdk25}
 * names the home of that JDK.
 */
final class Tables {
    private static final int ROUNDS = Integer.getInteger("rounds", 1);
    private static final String OWN = "ctensor";
    private static final int STARTS = 21;
    private static final Map<String, String> PEERS =
            Map.ofEntries(
                    Map.entry("inByBuffer", "a FloatBuffer loop"),
                    Map.entry("outByBuffer", "a FloatBuffer loop"),
                    Map.entry("inByUnsafe", "an Unsafe loop"),
                    Map.entry("boxedByUnsafe", "an Unsafe loop"),
                    Map.entry("castByUnsafe", "an Unsafe loop"),
                    Map.entry("Requests.padByLoop", "an Unsafe loop"),
                    Map.entry("onOneThread", "one thread"),
                    Map.entry("Requests.onOneThread", "one thread"),
                    Map.entry("Onnx.byCreateTensor", "createTensor"),
                    Map.entry("Onnx.byStdArrays", "StdArrays"),
                    Map.entry("Onnx.byNd4j", "ND4J"),
                    Map.entry("Calls.cloneRows", "cloning the rows"),
                    Map.entry("memcpy", "memcpy"));

    /** Arrow needs the package, and DJL would otherwise report its use over the network. */
    private static final String[] JVM_OPTIONS = {
        "--enable-native-access=ALL-UNNAMED",
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "-Dai.djl.offline=true",
        "-DOPT_OUT_TRACKING=true"
    };

    /** The fields are those of benchmarks/results.py. */
    static final class Row {
        String table = "C";
        final String name;
        final Double target;
        final Map<String, List<Double>> seconds = new LinkedHashMap<>();

        /** Each runs in a JVM of its own, and gives the times of one contestant or of several. */
        final transient List<Callable<Map<String, List<Double>>>> forks = new ArrayList<>();

        transient String javaHome = System.getProperty("java.home");

        Row(String name, Double target) {
            this.name = "Java " + name;
            this.target = target;
        }

        Row with(Callable<Map<String, List<Double>>> fork) {
            forks.add(fork);
            return this;
        }

        Row alone(String contestant, Callable<List<Double>> work) {
            return with(() -> Map.of(contestant, work.call()));
        }

        /** Takes methods as {@link Turns} does: ctensor's, and then those of {@link #PEERS}. */
        Row inTurns(String shape, String... methods) {
            return with(() -> turns(javaHome, shape, methods));
        }

        void measure() throws Exception {
            System.err.println("Measuring " + name);
            for (int round = 0; round < ROUNDS; round++) {
                for (Callable<Map<String, List<Double>>> fork : forks) {
                    fork.call().forEach(this::add);
                }
            }
        }

        private void add(String contestant, List<Double> times) {
            seconds.computeIfAbsent(contestant, key -> new ArrayList<>()).addAll(times);
        }
    }

    public static void main(String[] arguments) throws Exception {
        String wanted = System.getenv().getOrDefault("ROWS", "").toLowerCase(Locale.ROOT);
        List<Row> rows = tableC();
        rows.addAll(tableD());
        rows.addAll(tableH());
        rows.addAll(DataRows.all());
        rows.removeIf(row -> !row.name.toLowerCase(Locale.ROOT).contains(wanted));
        for (Row row : rows) {
            row.measure();
        }
        Gson json = new GsonBuilder().serializeNulls().create();
        Files.writeString(Path.of(arguments[0]), json.toJson(rows));
    }

    private static List<Row> tableC() {
        List<Row> rows = new ArrayList<>();
        rows.add(
                againstDjl("float[64][8] to a tensor, and close", 3, "create")
                        .alone("JavaCPP", () -> everyday("JavaCpp.create")));
        rows.add(againstDjl("slice by string", 3, "slice"));
        rows.add(againstDjl("row assignment", 3, "assign"));
        rows.add(againstDjl("padding 1024 uneven rows", 20, "pad"));
        rows.addAll(bulkRows(""));
        rows.add(
                new Row("List<List<Float>> 4096 x 128 in", 0.8)
                        .inTurns("4096x128", "boxed", "boxedByUnsafe"));
        rows.add(
                new Row("float[4096][128] in, as float64", 0.8)
                        .inTurns("4096x128", "cast", "castByUnsafe"));
        rows.add(
                new Row("float[20000][8] in, on two threads", 1.6)
                        .inTurns("20000x8", "onTwoThreads", "onOneThread"));
        // This size lives in the cache that the cores share, which then sets the pace.
        rows.add(
                new Row("float[100000][8] in, on two threads", null)
                        .inTurns("100000x8", "onTwoThreads", "onOneThread"));
        rows.add(new Row("start to first tensor", 5.0).with(Tables::firstTensors));
        return rows;
    }

    private static List<Row> bulkRows(String note) {
        List<Row> rows = new ArrayList<>();
        for (String shape : List.of("100000x8", "4096x768", "32x224x224x3")) {
            rows.add(
                    new Row(arrayOf(shape) + " in" + note, 0.9)
                            .inTurns(shape, "in", "inByBuffer", "inByUnsafe", "memcpy"));
            rows.add(
                    new Row(arrayOf(shape) + " out" + note, 0.9)
                            .inTurns(shape, "out", "outByBuffer"));
        }
        return rows;
    }

    private static List<Row> tableD() {
        List<Row> rows = new ArrayList<>();
        rows.add(
                new Row("pad 8 rows, mask, and close", 0.5)
                        .inTurns("pad", "Requests.pad", "Requests.padByLoop"));
        rows.add(new Row("float[64][8] in, and close", 0.6).inTurns("64x8", "in", "inByUnsafe"));
        for (String work : List.of("pad", "create", "mul", "softmax", "slice")) {
            rows.add(
                    new Row("small " + work + ", on two threads", 1.6)
                            .inTurns(work, "Requests.onTwoThreads", "Requests.onOneThread"));
            rows.add(
                    new Row("small " + work + ", on 48 threads", 1.4)
                            .inTurns(work, "Requests.onManyThreads", "Requests.onOneThread"));
        }
        List<Row> onJdk25 = new ArrayList<>(bulkRows(", JDK 25"));
        rows.addAll(onnxRows(""));
        onJdk25.addAll(onnxRows(", JDK 25"));
        onJdk25.forEach(row -> row.javaHome = System.getProperty("jdk25"));
        rows.addAll(onJdk25);
        rows.forEach(row -> row.table = "D");
        return rows;
    }

    private static List<Row> tableH() {
        return List.of(
                call("read 640 elements, one by one", 0.04, "read", "readByLoop"),
                call("write 640 elements, one by one", 0.04, "write", "writeByLoop"),
                call("assign 64 rows of 10 floats", 0.1, "assignRow", "assignRowByLoop"),
                call("sample 50 rows of a replay memory", 0.6, "sample", "sampleByLoop"),
                call("argmax of 24 x 3, to an int[]", 0.2, "argmax", "argmaxByLoop"),
                call("pool and normalise 6 x 40 x 384", 1, "pool", "poolByLoop"),
                call("6 rows to a Ragged", 0.2, "toRagged", "cloneRows"),
                call("a Batch of 6 rows back to int[][]", 0.2, "toArrays", "cloneRows"),
                call("choose 3 of 6 rows", 0.1, "choose", "cloneRows"),
                call("windows of 6 rows", 0.05, "windows", "cloneRows"),
                call("pack 6 rows", 0.05, "pack", "cloneRows"));
    }

    private static Row call(String name, double target, String own, String peer) {
        Row row = new Row(name, target).inTurns("", "Calls." + own, "Calls." + peer);
        row.table = "H";
        return row;
    }

    private static List<Row> onnxRows(String note) {
        String[] methods = {"Onnx.in", "Onnx.byCreateTensor", "Onnx.byStdArrays", "Onnx.byNd4j"};
        return List.of(
                new Row("float[64][8] to an OnnxTensor" + note, 8.0).inTurns("64x8", methods),
                new Row("float[4096][768] to an OnnxTensor" + note, 2.0)
                        .inTurns("4096x768", methods));
    }

    private static String arrayOf(String shape) {
        return "float[" + shape.replace("x", "][") + "]";
    }

    private static Row againstDjl(String name, double target, String method) {
        return new Row(name, target).inTurns("64x8", "Own." + method, "Djl." + method);
    }

    private static List<Double> everyday(String benchmark) throws RunnerException {
        return jmh(
                new OptionsBuilder()
                        .include("bench.Everyday." + benchmark + "$")
                        .warmupIterations(4)
                        .warmupTime(TimeValue.milliseconds(300))
                        .measurementIterations(5)
                        .measurementTime(TimeValue.milliseconds(100)));
    }

    private static Map<String, List<Double>> turns(String javaHome, String shape, String[] methods)
            throws RunnerException {
        // Work that fills the heap gets turns so long that collections fall into each.
        boolean fillsHeap = methods[0].equals("out");
        int milliseconds = fillsHeap ? 300 : 60;
        // Two virtual cores may share a real one for seconds, which the turns must outlast.
        int turnsEach = fillsHeap ? 21 : methods[0].equals("onTwoThreads") ? 121 : 41;
        turnsEach = methods[0].matches("(Calls|Records|Sources|ArrowColumn)\\..*") ? 11 : turnsEach;
        List<Double> all =
                jmh(
                        new OptionsBuilder()
                                .include("bench.Turns.run$")
                                .jvm(Path.of(javaHome, "bin", "java").toString())
                                .param("shape", shape)
                                .param("methods", String.join(" ", methods))
                                .warmupIterations(4 * methods.length)
                                .warmupTime(TimeValue.milliseconds(200))
                                .measurementIterations(turnsEach * methods.length)
                                .measurementTime(TimeValue.milliseconds(milliseconds)));
        Map<String, List<Double>> seconds = new LinkedHashMap<>();
        for (int turn = 0; turn < all.size(); turn++) {
            int index = turn % methods.length;
            String other = methods[index].endsWith("ByLoop") ? "a loop" : "DJL";
            other = DataRows.PEERS.getOrDefault(methods[index], other);
            String contestant = index == 0 ? OWN : PEERS.getOrDefault(methods[index], other);
            seconds.computeIfAbsent(contestant, key -> new ArrayList<>()).add(all.get(turn));
        }
        return seconds;
    }

    /** The seconds per call, over all threads together, in each iteration of one JVM. */
    private static List<Double> jmh(ChainedOptionsBuilder options) throws RunnerException {
        options.mode(Mode.Throughput)
                .timeUnit(TimeUnit.SECONDS)
                .forks(1)
                .jvmArgs(JVM_OPTIONS)
                .jvmArgsAppend("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch")
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
        return new Runner(options.build())
                .runSingle().getAggregatedResult().getIterationResults().stream()
                        .map(iteration -> 1 / iteration.getPrimaryResult().getScore())
                        .toList();
    }

    /** The libraries take turns. The first is left out, since DJL may unpack libtorch in it. */
    private static Map<String, List<Double>> firstTensors()
            throws IOException, InterruptedException {
        Map<String, List<Double>> seconds = new LinkedHashMap<>();
        for (int turn = 0; turn <= STARTS; turn++) {
            for (String library : List.of(OWN, "DJL")) {
                double time = firstTensor(library);
                if (turn > 0) {
                    seconds.computeIfAbsent(library, key -> new ArrayList<>()).add(time);
                }
            }
        }
        return seconds;
    }

    private static double firstTensor(String library) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(JVM_OPTIONS));
        command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(FirstTensor.class.getName(), library));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.redirectError(ProcessBuilder.Redirect.DISCARD);
        long start = System.nanoTime();
        Process process = builder.start();
        try (BufferedReader output = process.inputReader()) {
            Data.check("3.0", output.readLine());
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        process.waitFor();
        return seconds;
    }
}
