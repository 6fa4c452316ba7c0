package org.ctensor.internal.ffi;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Calls functions of the core. A function is a dotted name, which a colon and the keywords of the
 * last arguments may follow: {@code "Tensor.add:alpha"}. {@link Values} lists what can be passed.
 */
public final class Core {
    private static final Map<String, Long> FUNCTIONS = new ConcurrentHashMap<>();

    private Core() {}

    public static long handle(String function, Object... arguments) {
        long address = find(function);
        try (Values values = new Values(arguments)) {
            return Table.callForHandle(address, values.words(), values.size(), values.count());
        }
    }

    public static Object value(String function, Object... arguments) {
        long address = find(function);
        try (Values values = new Values(arguments)) {
            return Values.decode(
                    Table.callForValue(address, values.words(), values.size(), values.count()));
        }
    }

    /** Calls a function for its effect. */
    public static void run(String function, Object... arguments) {
        long result = handle(function, arguments);
        if (result != 0) {
            Table.release(result);
        }
    }

    public static long[] handles(String function, Object... arguments) {
        Object[] results = (Object[]) value(function, arguments);
        long[] handles = new long[results.length];
        for (int i = 0; i < handles.length; i++) {
            handles[i] = ((Handle) results[i]).value();
        }
        return handles;
    }

    private static long find(String function) {
        Long address = FUNCTIONS.get(function);
        if (address == null) {
            Interpreter.require();
            String[] parts = function.split(":");
            address = Table.lookup(parts[0], parts.length > 1 ? parts[1] : "");
            FUNCTIONS.put(function, address);
        }
        return address;
    }
}
