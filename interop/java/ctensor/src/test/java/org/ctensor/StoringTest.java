package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;

import org.ctensor.TensorFiles.Format;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Files, streams, bytes, Java's serialization and Kryo. */
@SuppressWarnings("try")
class StoringTest extends ScopedTest {
    private static final int[][] ROWS = {{1}, {2, 3, 4}, {}};

    /** Written by release 0.2.0 from {@link #samples}. It must open in every later one. */
    private static final Path STORED = Path.of("../../../tests/compat/stored/java_serial_v1.ser");

    record Step(int action, int[] tokens, String note) {}

    private static List<Resource> samples() {
        return new ArrayList<>(
                List.of(
                        Tensor.of(new float[][] {{1, 2}, {3, 4}}, DType.BFLOAT16).t(),
                        Tensor.of(Long.MIN_VALUE + 1),
                        Tensor.zeros(new long[] {0, 3}, DType.BOOL),
                        Ragged.of(ROWS),
                        Batch.builder().side(Batch.Side.LEFT).padValue(9).of(ROWS),
                        Pack.of(ROWS, 3),
                        Ragged.of(new int[][][] {ROWS, {}}),
                        Fields.of(List.of(new Step(1, ROWS[0], "a"), new Step(2, ROWS[1], "é")))));
    }

    /** All that a user can see of it. */
    private static String shown(Object held) {
        if (held instanceof Tensor tensor) {
            Object[] parts = {tensor.dtype(), tensor.shape(), tensor.toArray()};
            return Arrays.deepToString(parts);
        } else if (held instanceof Fields fields) {
            return fields
                    + shown(fields.get("action"))
                    + shown(fields.batch("tokens"))
                    + fields.list("note");
        } else if (held instanceof Pack pack) {
            return shown(pack.values()) + shown(pack.unpack());
        }
        Rows<?> rows = (Rows<?>) held;
        return rows + shown(rows.values()) + Arrays.deepToString((Object[]) rows.toArray());
    }

    private static void assertAreTheSamples(Object got) {
        List<?> all = (List<?>) got;
        assertEquals(
                samples().stream().map(StoringTest::shown).toList(),
                all.stream().map(StoringTest::shown).toList());
        all.forEach(each -> ((Resource) each).close());
    }

    private static byte[] serialized(Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream stream = new ObjectOutputStream(bytes)) {
            stream.writeObject(value);
        }
        return bytes.toByteArray();
    }

    private static Object deserialized(byte[] bytes) throws IOException, ClassNotFoundException {
        return new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();
    }

    @Test
    void objectStreamsCarryEveryKind() throws Exception {
        assertAreTheSamples(deserialized(serialized(samples())));
        assertAreTheSamples(deserialized(Files.readAllBytes(STORED)));
    }

    @Test
    void whatIsDeserializedKeepsItsIdentityAndJoinsNoScope() throws Exception {
        Tensor large = Tensor.arange(1_500_000);
        Object[] pair;
        try (Scope task = Scope.open()) {
            pair = (Object[]) deserialized(serialized(new Object[] {large, large}));
        }
        assertSame(pair[0], pair[1]);
        try (Tensor back = (Tensor) pair[0]) {
            assertTrue(back.equal(large));
        }
    }

    @Test
    void fieldsOfOtherObjectsAreSerializedButNotSaved() throws Exception {
        Fields fields = Fields.wrap(Map.of("at", Arrays.asList(LocalDate.EPOCH, null)));
        try (Fields back = (Fields) deserialized(serialized(fields))) {
            assertEquals(fields.list("at"), back.list("at"));
        }
        assertRefused(IllegalArgumentException.class, "at[0]", () -> TensorFiles.toBytes(fields));
    }

    @Test
    void aDamagedOrLaterStreamIsRefused() throws Exception {
        byte[] whole = serialized(Tensor.ones(100));
        assertThrows(IOException.class, () -> deserialized(Arrays.copyOf(whole, 300)));
        int size = TensorFiles.toBytes(Tensor.ones(100)).length;
        int version = whole.length - 1 - size - Long.BYTES - 2;
        byte[] later = whole.clone();
        later[version] = 2;
        assertRefused(InvalidObjectException.class, "form 2", () -> deserialized(later));
        byte[] huge = whole.clone();
        huge[version + 3] = 1;
        assertThrows(IOException.class, () -> deserialized(huge));
    }

    @Test
    void kryoNeedsNoSerializer() {
        Kryo kryo = new Kryo();
        Stream.of(
                        ArrayList.class,
                        Tensor.class,
                        Ragged.class,
                        Batch.class,
                        Pack.class,
                        Fields.class)
                .forEach(kryo::register);
        Output output = new Output(64, -1);
        kryo.writeClassAndObject(output, samples());
        assertAreTheSamples(kryo.readClassAndObject(new Input(output.toBytes())));
    }

    @Test
    void everyKindGoesThroughFilesStreamsAndBytes(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("sample.safetensors");
        for (Resource sample : samples()) {
            TensorFiles.save(sample, file);
            ByteArrayOutputStream stream = new ByteArrayOutputStream();
            TensorFiles.save(sample, stream);
            byte[] bytes = TensorFiles.toBytes(sample);
            assertArrayEquals(Files.readAllBytes(file), bytes);
            assertArrayEquals(bytes, stream.toByteArray());
            Class<? extends Resource> type = sample.getClass();
            assertEquals(shown(sample), shown(TensorFiles.load(file, type)));
            assertEquals(shown(sample), shown(TensorFiles.load(bytes, type)));
            assertEquals(
                    shown(sample), shown(TensorFiles.load(new ByteArrayInputStream(bytes), type)));
        }
    }

    @Test
    void bytesOfAnyFormatTellWhichTheyAre() {
        Tensor eye = Tensor.eye(3);
        assertTrue(eye.equal(TensorFiles.load(TensorFiles.toBytes(eye, Format.NPY))));
        for (Format format : List.of(Format.NPZ, Format.SAFETENSORS)) {
            byte[] bytes = TensorFiles.toBytes(Map.of("é", eye), format);
            assertTrue(eye.equal(TensorFiles.loadAll(bytes).get("é")));
            byte[] cut = Arrays.copyOf(bytes, bytes.length - 9);
            assertThrows(IllegalArgumentException.class, () -> TensorFiles.loadAll(cut));
        }
        assertThrows(IllegalArgumentException.class, () -> TensorFiles.load(new byte[0]));
    }

    @Test
    void theWrongKindNamesTheRightOne() {
        Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
        byte[] one = TensorFiles.toBytes(Ragged.of(ROWS));
        assertRefused(illegal, "ask for Ragged.class", () -> TensorFiles.load(one));
        assertRefused(illegal, "use load()", () -> TensorFiles.loadAll(one));
        byte[] named = TensorFiles.toBytes(Map.of("ids", Ragged.of(ROWS), "x", Tensor.ones(1)));
        assertRefused(illegal, "use loadAll()", () -> TensorFiles.load(named));
        assertRefused(illegal, "Ragged named ids", () -> TensorFiles.loadAll(named));
        assertEquals(2, TensorFiles.loadAll(named, Resource.class).size());
    }

    @Test
    void aCorpusIsWrittenInPartsAndMapped(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("corpus.safetensors");
        try (TensorFiles.Writer writer = TensorFiles.writer(file)) {
            writer.append(Ragged.of(ROWS)).append(Batch.of(new int[][] {{5, 6}}));
            assertFalse(Files.exists(file));
            writer.finish();
        }
        try (TensorFiles.Writer abandoned = TensorFiles.writer(file)) {
            abandoned.append(Ragged.of(ROWS));
        }
        try (Stream<Path> files = Files.list(folder)) {
            assertEquals(List.of(file), files.toList());
        }
        try (Scope mapping = Scope.open()) {
            Ragged corpus = TensorFiles.map(file, Ragged.class);
            assertTrue(corpus.values().isReadOnly());
            assertHolds("[[5, 6], [1, 0]]", corpus.select(new int[] {3, 0}).toBatch().values());
        }
    }
}
