package org.ctensor;

import static org.ctensor.PackingCasesTest.plain;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.ctensor.internal.ffi.Errors;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs the cases of fields that all three languages share, from a list and from a stream. */
class CollatingCasesTest extends ScopedTest {
    private final PackingCasesTest nodes = new PackingCasesTest();
    private DataCollator collator = DataCollator.create();

    static Stream<Named<Map<?, ?>>> cases() throws IOException {
        return PackingCasesTest.casesIn("collating.json");
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void holds(Map<?, ?> example) {
        if (example.get("options") instanceof Map<?, ?> options) {
            options.forEach((option, value) -> set((String) option, value));
        }
        List<?> given = (List<?>) example.get("samples");
        List<Object> samples = given.stream().map(it -> nodes.node(Map.of("record", it))).toList();
        check(example, () -> collator.collate(samples));
        check(example, () -> collator.collate(samples.stream()));
    }

    private static void check(Map<?, ?> example, Supplier<Fields> call) {
        String name = (String) example.get("name");
        if (example.get("gives") instanceof Map<?, ?> gives) {
            Fields fields = call.get();
            gives.forEach(
                    (field, facts) ->
                            ((Map<?, ?>) facts)
                                    .forEach(
                                            (fact, value) ->
                                                    assertEquals(
                                                            value,
                                                            read(
                                                                    fields,
                                                                    (String) field,
                                                                    (String) fact),
                                                            name + ": " + field)));
            return;
        }
        RuntimeException error = assertThrows(RuntimeException.class, call::get, name);
        assertEquals(
                PackingCasesTest.STATUSES.get(example.get("error")),
                Errors.statusOf(error),
                name + ": " + error);
        for (Object words : example.get("place") instanceof List<?> all ? all : List.of()) {
            assertTrue(error.getMessage().contains((String) words), name + ": " + error);
        }
    }

    private static Object read(Fields fields, String field, String fact) {
        return switch (fact) {
            case "values" -> plain(fields.get(field));
            case "dtype" -> fields.get(field).dtype().toString();
            case "shape" -> plain(fields.get(field).shape());
            case "lengths" -> plain(fields.batch(field).lengths());
            case "list" -> fields.list(field);
            default -> throw new AssertionError(fact);
        };
    }

    private void set(String option, Object value) {
        if (!(value instanceof Map<?, ?> map)) {
            collator = forAll(option, value);
            return;
        }
        Map<?, ?> byField = map.get("by_field") instanceof Map<?, ?> inner ? inner : map;
        byField.forEach((field, each) -> collator = forOne(option, (String) field, each));
    }

    private DataCollator forAll(String option, Object value) {
        return switch (option) {
            case "dtype" -> collator.dtype(PackingCasesTest.dtype(value));
            case "pad_value" -> collator.padValue((Number) value);
            case "null_value" -> collator.nullValue((Number) value);
            case "length" -> collator.length(ints(value));
            case "max_length" -> collator.maxLength(ints(value));
            case "multiple_of" -> collator.multipleOf(ints(value));
            case "dim" -> collator.dim(ints(value));
            case "item_shape" -> collator.itemShape(ints(value));
            case "side" -> collator.side(side(value));
            case "truncate" -> collator.truncate(side(value));
            case "pack" -> collator.pack(ints(value)[0]);
            case "causal" -> collator.causal((Boolean) value);
            case "square_mask" -> collator.squareMask((Boolean) value);
            default -> throw new AssertionError(option);
        };
    }

    private DataCollator forOne(String option, String field, Object value) {
        return switch (option) {
            case "dtype" -> collator.dtype(field, PackingCasesTest.dtype(value));
            case "pad_value" -> collator.padValue(field, (Number) value);
            case "null_value" -> collator.nullValue(field, (Number) value);
            case "length" -> collator.length(field, ints(value));
            case "max_length" -> collator.maxLength(field, ints(value));
            case "multiple_of" -> collator.multipleOf(field, ints(value));
            case "dim" -> collator.dim(field, ints(value));
            case "item_shape" -> collator.itemShape(field, ints(value));
            case "side" -> collator.side(field, side(value));
            case "truncate" -> collator.truncate(field, side(value));
            case "out" -> collator.out(field, (Tensor) nodes.node(value));
            case "mask_of" -> collator.maskOf(field, (String) value);
            case "lengths_of" -> collator.lengthsOf(field, (String) value);
            default -> throw new AssertionError(option);
        };
    }

    private static Batch.Side side(Object name) {
        return Batch.Side.valueOf(PackingCasesTest.upper(name));
    }

    private static int[] ints(Object json) {
        return Arrays.stream(PackingCasesTest.longs(json)).mapToInt(Math::toIntExact).toArray();
    }
}
