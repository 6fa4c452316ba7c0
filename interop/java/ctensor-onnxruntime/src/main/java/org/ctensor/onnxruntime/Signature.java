package org.ctensor.onnxruntime;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** What a model takes and gives. */
final class Signature {
    private static final Pattern BETWEEN_WORDS = Pattern.compile("[^\\p{L}\\p{N}]");

    final List<Port> inputs;
    private final List<Port> outputs;

    /** Is set once an output had another shape than the model declares. */
    volatile boolean misleads;

    private record Match(List<String> fields, List<String> byInput) {}

    private volatile Match lastMatch;

    Signature(OrtSession session) throws OrtException {
        inputs = session.getInputInfo().values().stream().map(Port::of).toList();
        outputs = session.getOutputInfo().values().stream().map(Port::of).toList();
    }

    /** No names stand for all. */
    List<Port> outputs(String[] names) {
        if (names.length == 0) {
            return outputs;
        }
        List<String> known = outputs.stream().map(Port::name).toList();
        List<Port> wanted = new ArrayList<>();
        for (String name : names) {
            if (!known.contains(name)) {
                throw new IllegalArgumentException(
                        "the model has no output " + name + ", only " + known);
            }
            wanted.add(outputs.get(known.indexOf(name)));
        }
        return wanted.stream().distinct().toList();
    }

    /** The field that feeds each input. */
    List<String> match(List<String> fields) {
        Match match = lastMatch;
        if (match == null || !match.fields().equals(fields)) {
            lastMatch =
                    match =
                            new Match(
                                    fields,
                                    inputs.stream().map(it -> fieldFor(it, fields)).toList());
        }
        return match.byInput();
    }

    private static String fieldFor(Port input, List<String> fields) {
        if (fields.contains(input.name())) {
            return input.name();
        }
        String letters = lettersOf(input.name());
        List<String> alike = fields.stream().filter(it -> lettersOf(it).equals(letters)).toList();
        if (alike.size() == 1) {
            return alike.get(0);
        }
        String cure = letters.endsWith("mask") ? "; DataCollator.maskOf() adds a mask" : "";
        throw new IllegalArgumentException(
                "the model wants the input %s, but %s"
                        .formatted(
                                input,
                                alike.isEmpty()
                                        ? "the fields are " + fields + cure
                                        : "each of " + alike + " could be it"));
    }

    private static String lettersOf(String name) {
        return BETWEEN_WORDS.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }
}
