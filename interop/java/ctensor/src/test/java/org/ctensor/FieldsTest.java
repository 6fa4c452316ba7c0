package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class FieldsTest extends ScopedTest {
    private static final Class<IllegalArgumentException> ILLEGAL = IllegalArgumentException.class;

    private record Step(float[] state, int action, boolean done, String note) {}

    private record Text(long[] inputIds, List<Integer> labels) {}

    private static final List<Step> MEMORY =
            List.of(
                    new Step(new float[] {1, 2}, 0, false, "a"),
                    new Step(new float[] {3, 4}, 1, true, "b"));

    @Test
    void recordsAreJoinedByTheirComponents() {
        Fields steps = Fields.of(MEMORY);
        assertEquals(
                "Fields(state=float32[2, 2], action=int32[2], done=bool[2], note=list[2])",
                steps.toString());
        assertHolds("[[1.0, 2.0], [3.0, 4.0]]", steps.get("state"));
        assertHolds("[2, 2]", steps.batch("state").lengths());
        assertHolds("[false, true]", steps.get("done"));
        assertEquals(List.of("a", "b"), steps.list("note", String.class));
        assertRefused(ILLEGAL, "only [state, action, done, note]", () -> steps.get("reward"));
        assertRefused(ILLEGAL, "use list()", () -> steps.get("note"));
        assertRefused(ILLEGAL, "use get()", () -> steps.batch("action"));
    }

    /** Counts on both sides of a run of records, and an uneven row where no look ahead finds it. */
    @ParameterizedTest
    @ValueSource(ints = {1, 4, 256, 257, 70_000})
    void everyPrimitiveMemberGivesWhatItsColumnWould(int count) {
        record All(
                byte b, short s, char c, long l, float f, double d, int[] even, short[] uneven) {}
        List<All> all = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            short[] uneven = new short[i == count - 3 ? 3 : 2];
            Arrays.fill(uneven, (short) i);
            all.add(
                    new All(
                            (byte) i,
                            (short) -i,
                            (char) i,
                            (1L << 53) + i,
                            i / 3f,
                            i / 7.0,
                            new int[] {i, -i, 1},
                            uneven));
        }
        Fields fields = Fields.of(all);
        Map<String, Stream<?>> columns =
                Map.of(
                        "b", all.stream().map(All::b),
                        "s", all.stream().map(All::s),
                        "c", all.stream().map(All::c),
                        "l", all.stream().map(All::l),
                        "f", all.stream().map(All::f),
                        "d", all.stream().map(All::d),
                        "even", all.stream().map(All::even));
        columns.forEach((name, column) -> assertSame(Tensor.of(column), fields.get(name)));
        assertSame(Batch.of(all.stream().map(All::uneven)).values(), fields.get("uneven"));
        assertEquals(3L * count, fields.batch("even").mask().sum().getLong());
    }

    private static void assertSame(Tensor expected, Tensor actual) {
        assertEquals(expected.dtype(), actual.dtype());
        assertArrayEquals(new Object[] {expected.toArray()}, new Object[] {actual.toArray()});
    }

    @Test
    void optionsReachTypedMembers() {
        Tensor out = Tensor.zeros(new long[] {2}, DType.UINT8);
        Fields steps =
                DataCollator.create()
                        .dtype(DType.FLOAT64)
                        .dtype("action", null)
                        .out("action", out)
                        .length(3)
                        .padValue(9)
                        .collate(MEMORY);
        assertHolds("[[1.0, 2.0, 9.0], [3.0, 4.0, 9.0]]", steps.get("state"));
        assertHolds("[0.0, 1.0]", steps.get("done"));
        steps.close();
        assertHolds("[0, 1]", out);
        List<Step> large = List.of(MEMORY.get(0), new Step(new float[2], 300, true, null));
        assertRefused(
                ILLEGAL,
                "samples[1].action is 300",
                () -> DataCollator.create().dtype("action", DType.INT8).collate(large));
    }

    @Test
    void aFieldWithNoElementKeepsItsDeclaredType() {
        record Sparse(List<Short> ids, List<String> words, Float score, int[][] boxes) {}
        List<Sparse> empty = List.of(new Sparse(List.of(), List.of(), null, new int[0][]));
        for (Object samples : List.of(empty, empty.stream())) {
            Fields fields = DataCollator.create().nullValue(-1).collate(samples);
            assertEquals(
                    "Fields(ids=int16[1, 0], words=list[1], score=float32[1], boxes=int32[1, 0,"
                            + " 0])",
                    fields.toString());
        }
        assertRefused(ILLEGAL, "samples[0].score is null", () -> Fields.of(empty));
    }

    static class Reading {
        private final double level;
        public long[] counts = {1};

        Reading(double level) {
            this.level = level;
        }

        public double getLevel() {
            return level;
        }

        public boolean isHigh() {
            return level > 1;
        }
    }

    static final class Key {
        private final int secret = 1;

        public int getPart() {
            return secret;
        }
    }

    @Test
    void beansNestAndOtherObjectsStayLists() {
        record Event(
                Reading reading,
                Step step,
                Key key,
                LocalDate day,
                UUID id,
                Thread.State state,
                Optional<Float> score) {}
        Event event =
                new Event(
                        new Reading(2),
                        MEMORY.get(1),
                        new Key(),
                        LocalDate.EPOCH,
                        new UUID(1, 2),
                        Thread.State.NEW,
                        Optional.of(1f));
        for (Object samples : List.of(new Event[] {event}, Stream.of(event))) {
            Fields fields = Fields.of(samples);
            assertEquals(
                    List.of(
                            "reading.level",
                            "reading.counts",
                            "reading.high",
                            "step.state",
                            "step.action",
                            "step.done",
                            "score"),
                    fields.names().stream()
                            .filter(name -> !(fields.column(name) instanceof List))
                            .toList());
            assertHolds("[true]", fields.get("reading.high"));
            assertEquals(List.of(event.key()), fields.list("key"));
            assertEquals(List.of(LocalDate.EPOCH), fields.list("day"));
        }
        assertHolds("[1]", Fields.of(List.of(new Key())).get("part"));
    }

    @Test
    void samplesOfOtherTypesMustHaveTheSameFields() {
        record Twin(float[] state, int action, boolean done, String note) {}
        assertHolds(
                "[0, 7]",
                Fields.of(List.of(MEMORY.get(0), new Twin(new float[1], 7, true, "")))
                        .get("action"));
        assertRefused(
                ILLEGAL,
                "samples[1] has the fields [inputIds, labels]",
                () -> Fields.of(List.of(MEMORY.get(0), new Text(null, null))));
        assertRefused(
                ILLEGAL, "samples[1] is null", () -> Fields.of(Arrays.asList(MEMORY.get(0), null)));
        assertRefused(
                ILLEGAL,
                "samples[1].state is null",
                () -> Fields.of(List.of(MEMORY.get(0), new Step(null, 0, true, ""))));
        assertRefused(ILLEGAL, "Batch.of()", () -> Fields.of(new int[][] {{1}}));
        assertRefused(ILLEGAL, "pass a list", () -> Fields.of(MEMORY.get(0)));
        record Link(Object next) {}
        assertRefused(
                ILLEGAL,
                "samples[1].next is null",
                () -> Fields.of(List.of(new Link(MEMORY.get(0)), new Link(null))));
        Map<String, Object> loop = new TreeMap<>();
        loop.put("self", loop);
        for (Object samples : List.of(List.of(loop), Stream.of(loop), loop)) {
            assertRefused(ILLEGAL, "contain itself", () -> Fields.of(samples));
        }
    }

    @Test
    void lazySamplesAreCopiedAsTheyCome() {
        float[] buffer = new float[1];
        Stream<Step> steps =
                IntStream.range(0, 3)
                        .mapToObj(
                                i -> {
                                    buffer[0] = i;
                                    return new Step(buffer, i, false, "n" + i);
                                });
        Fields fields = Fields.of(steps);
        assertHolds("[[0.0], [1.0], [2.0]]", fields.get("state"));
        assertEquals(List.of("n0", "n1", "n2"), fields.list("note"));
        long odd = (1L << 53) + 1;
        Stream<?> decimals = Stream.of(Map.of("x", new BigDecimal(odd)));
        assertEquals(
                odd,
                DataCollator.create().dtype(DType.INT64).collate(decimals).get("x").getLong(0));
        assertRefused(
                ShapeException.class, "MiB", () -> Fields.of(Stream.generate(() -> MEMORY.get(0))));
    }

    @Test
    void aMapOfColumnsGivesWhatItsRowsWould() {
        Map<String, Object> table = new TreeMap<>();
        table.put("labels", Ragged.of(new int[][] {{1}, {2, 3}}, DType.UINT8));
        table.put("note", List.of("a", "b"));
        table.put("x", new float[] {1, 2});
        table.put("y", Stream.of(new int[1], new int[2]));
        table.put("z", Map.of("t", Tensor.ones(2, 3)));
        Fields fields = Fields.of(table);
        assertEquals(
                "Fields(labels=int64[2, 2], note=list[2], x=float32[2], y=int32[2, 2],"
                        + " z.t=float32[2, 3])",
                fields.toString());
        assertHolds("[[1, -100], [2, 3]]", fields.get("labels"));
        assertRefused(
                ILLEGAL, "rows, but", () -> Fields.of(Map.of("x", new int[1], "y", new int[2])));
        assertRefused(ILLEGAL, "put a single sample in a list", () -> Fields.of(Map.of("x", 1)));
    }

    @Test
    void packedSamplesAreKeptApart() {
        List<Text> texts =
                List.of(
                        new Text(new long[] {5}, List.of(5)),
                        new Text(new long[] {6, 7}, List.of(6, 7)));
        DataCollator packing = DataCollator.create().padValue(9).pack(4);
        assertRefused(ILLEGAL, "causal", () -> packing.collate(texts));
        Fields packed = packing.causal(true).collate(texts);
        assertHolds("[[6, 7, 5, 9]]", packed.get("inputIds"));
        assertHolds("[[-100, 7, -100, -100]]", packed.get("labels"));
        assertHolds("[[0, 1, 0, 0]]", packed.get("positionIds"));
        assertArrayEquals(new long[] {1, 1, 4, 4}, packed.get("attentionMask").shape());
        assertEquals(
                false,
                packing.causal(true)
                        .squareMask(false)
                        .collate(texts)
                        .names()
                        .contains("attentionMask"));
    }

    @Test
    void rowsAreChosenInAllFields() {
        Fields steps = Fields.of(MEMORY);
        for (Object rows : List.of(new int[] {-1}, 1, steps.get("done"))) {
            Fields last = steps.select(rows);
            assertHolds("[[3.0, 4.0]]", last.get("state"));
            assertHolds("[1]", last.get("action"));
            assertEquals(List.of("b"), last.list("note"));
        }
        assertEquals(0, steps.select(List.of()).size());
        assertRefused(
                IndexOutOfBoundsException.class,
                "2",
                () -> Fields.wrap(Map.of("a", List.of("x"))).select(2));

        Fields corpus = Fields.wrap(Map.of("ids", Ragged.of(new int[][] {{1}, {2, 3, 4}, {5, 6}})));
        Tensor shared = Tensor.ones(1);
        try (Fields wrapped = Fields.wrap(Map.of("x", shared))) {
            wrapped.get("x").add_(1);
        }
        assertHolds("[2.0]", shared);
        assertRefused(ILLEGAL, "use ragged()", () -> corpus.get("ids"));
        assertHolds("[[5, 6], [1, 0]]", Fields.of(corpus.select(new int[] {2, 0})).get("ids"));
    }

    @Test
    void thePartsCloseAndLeaveScopesWithTheWhole() {
        long before = Tensor.liveCount();
        Fields kept;
        try (Scope scope = Scope.open()) {
            kept =
                    scope.keep(
                            DataCollator.create()
                                    .maskOf("mask", "inputIds")
                                    .collate(List.of(new Text(new long[1], List.of(1)))));
        }
        Tensor ids = kept.get("inputIds");
        assertHolds("[[true]]", kept.get("mask"));
        kept.close();
        assertEquals(before, Tensor.liveCount());
        assertRefused(IllegalStateException.class, "closed", ids::shape);
        assertRefused(IllegalStateException.class, "Fields is closed", () -> kept.get("mask"));
    }
}
