package org.ctensor.internal.fields;

import org.ctensor.DType;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Errors;
import org.ctensor.internal.memory.Owner;
import org.ctensor.internal.pack.Content;
import org.ctensor.internal.pack.Padding;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The options of a collator, and what the core's rules make of them for each set of fields. */
public final class Settings implements Serializable {
    private static final long serialVersionUID = 1;

    public static final Settings NONE = new Settings(new Object[0][]);

    /** Samples whose keys are ever new must not fill the heap. */
    private static final int MOST_PLANS = 64;

    /** The core hands these back unread, so their index stands in for them. */
    private static final Set<String> OPAQUE = Set.of("pad_value", "null_value", "out");

    /** Those that the core's rules of fields do not take. */
    private static final Set<String> OF_PACKING = Set.of("pack", "causal", "square_mask");

    /**
     * How one field is joined. Its source is the index of the field whose mask or lengths it is.
     */
    record Plan(
            String name,
            String kind,
            int source,
            Padding padding,
            DType emptyDtype,
            Object nullValue,
            long[] itemShape,
            String ifPadded,
            boolean needsData) {}

    /** Each is an option by its Python name, its field or null for all, and its value. */
    @SuppressWarnings("serial") // The values are numbers, text, arrays, enums and tensors.
    private final Object[][] given;

    private transient volatile Map<List<Object>, List<Plan>> plans;

    private Settings(Object[][] given) {
        this.given = given;
    }

    public Settings with(String option, String field, Object value) {
        Object[][] more = Arrays.copyOf(given, given.length + 1);
        more[given.length] = new Object[] {option, field, value};
        return new Settings(more);
    }

    /** The last value that an option was given, or null. */
    Object valueOf(String option) {
        Object value = null;
        for (Object[] setting : given) {
            value = setting[0].equals(option) ? setting[2] : value;
        }
        return value;
    }

    /** As the core takes them. */
    Object[] ofFields() {
        return Arrays.stream(given).filter(setting -> !OF_PACKING.contains(setting[0])).toArray();
    }

    /** One for each column, and then one for each field that is added. */
    List<Plan> plansFor(List<Column> columns) {
        List<Object> key = new ArrayList<>(2 * columns.size());
        for (Column column : columns) {
            key.add(column.name);
            key.add(column.content);
        }
        Map<List<Object>, List<Plan>> known = plans;
        if (known == null || known.size() > MOST_PLANS) {
            plans = known = new ConcurrentHashMap<>();
        }
        List<Plan> found = known.get(key);
        if (found == null) {
            known.put(key, found = ask(columns));
        }
        return found;
    }

    private List<Plan> ask(List<Column> columns) {
        Set<String> names = new HashSet<>();
        Object[] described = new Object[columns.size()];
        for (int i = 0; i < described.length; i++) {
            Column column = columns.get(i);
            if (!names.add(column.name)) {
                throw Errors.value("the samples have two fields named " + column.name);
            }
            Content content = column.content;
            String kind = column.isList() ? "list" : column.isScalars() ? "scalars" : "arrays";
            Integer rank = content.rank() < 0 ? null : content.rank();
            described[i] = new Object[] {column.name, kind, content.dtype(), rank};
        }
        Object[] settings = ofFields();
        Object[] tokens = settings.clone();
        for (int i = 0; i < tokens.length; i++) {
            Object[] setting = (Object[]) settings[i];
            if (OPAQUE.contains(setting[0]) && setting[2] != null) {
                tokens[i] = new Object[] {setting[0], setting[1], Integer.toString(i)};
            }
        }
        return Arrays.stream((Object[]) Core.value("host.plan_fields", described, tokens))
                .map(plan -> planOf((Map<?, ?>) plan, settings))
                .toList();
    }

    private static Plan planOf(Map<?, ?> plan, Object[] settings) {
        return new Plan(
                (String) plan.get("name"),
                (String) plan.get("kind"),
                plan.get("source") instanceof Long source ? source.intValue() : -1,
                paddingOf(plan, settings),
                (DType) plan.get("empty_dtype"),
                opaque(plan.get("null_value"), settings),
                sizes(plan.get("item_shape")),
                (String) plan.get("if_padded"),
                (Boolean) plan.get("needs_data"));
    }

    private static Padding paddingOf(Map<?, ?> plan, Object[] settings) {
        Padding padding = new Padding();
        padding.dtype = (DType) plan.get("dtype");
        padding.padValue = (Number) opaque(plan.get("pad_value"), settings);
        padding.dim = sizes(plan.get("dim"));
        padding.length = sizes(plan.get("length"));
        padding.maxLength = sizes(plan.get("max_length"));
        padding.multipleOf =
                Long.valueOf(1).equals(plan.get("multiple_of"))
                        ? null
                        : sizes(plan.get("multiple_of"));
        padding.side = "left".equals(plan.get("side")) ? 2 : 0;
        padding.truncate = Arrays.asList(null, "right", "left").indexOf(plan.get("truncate"));
        padding.out = (Owner) opaque(plan.get("out"), settings);
        return padding;
    }

    private static Object opaque(Object token, Object[] settings) {
        return token instanceof String index
                ? ((Object[]) settings[Integer.parseInt(index)])[2]
                : token;
    }

    private static long[] sizes(Object value) {
        if (value instanceof Object[] several) {
            return Arrays.stream(several).mapToLong(Long.class::cast).toArray();
        }
        return value == null ? null : new long[] {(Long) value};
    }
}
