package org.ctensor.internal.call;

import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Interpreter;
import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.memory.Collector;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Calls public functions of the core. A function is a dotted name, which a colon and the keywords
 * of the last arguments may follow: {@code "Tensor.add:alpha"}. {@link Values} lists what can be
 * passed. The caller owns each handle in a result.
 */
public final class Core {
    private static final Map<String, Long> FUNCTIONS = new ConcurrentHashMap<>();

    private Core() {}

    public static long handle(String function, Object... arguments) {
        Collector.admit();
        return call(function, arguments);
    }

    public static long[] handles(String function, Object... arguments) {
        Collector.admit();
        // With some options, as of unique(), a function gives one tensor and not several.
        Object result = value(function, arguments);
        return Handle.valuesOf(
                result instanceof Object[] several ? several : new Object[] {result});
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
        long result = call(function, arguments);
        if (result != 0) {
            Table.release(result);
        }
    }

    /** Takes a tensor, and then the items of an index, or its text and arguments. */
    public static long index(Object... arguments) {
        Collector.admit();
        try (Values values = new Values(arguments)) {
            return Table.index(values.words(), values.size(), values.count());
        }
    }

    /** Takes what {@link #index} does, and then the value. */
    public static void assign(Object... arguments) {
        try (Values values = new Values(arguments)) {
            Table.assign(values.words(), values.size(), values.count());
        }
    }

    /** Pins the tensor if it is contiguous, else a contiguous copy. */
    public static Info pinContiguous(long tensor) {
        Info info = Info.pin(tensor);
        if (info.isContiguous()) {
            return info;
        }
        info.close();
        try (Handle copy = new Handle(handle("Tensor.contiguous", new Handle(tensor)))) {
            return Info.pin(copy.value());
        }
    }

    private static long call(String function, Object[] arguments) {
        long address = find(function);
        try (Values values = new Values(arguments)) {
            return Table.callForHandle(address, values.words(), values.size(), values.count());
        }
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
