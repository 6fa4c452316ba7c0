package bench;

import ai.onnxruntime.OrtException;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/**
 * Gives each iteration to the next of some methods. So they all meet the same rows at the same
 * places in the heap, and the same moods of the machine. A method is one of {@link Bulk}, or of the
 * class that its name starts with, as in {@code Onnx.in}.
 */
@State(Scope.Benchmark)
public class Turns {
    @Param("100000x8")
    public String shape;

    @Param("in inByBuffer")
    public String methods;

    private final Map<String, Object> subjects = new HashMap<>();
    private Object subject;
    private Method method;
    private int turn;

    private Object newSubject(String prefix) throws OrtException {
        return switch (prefix) {
            case "Own." -> new Everyday.Own();
            case "Djl." -> new Everyday.Djl();
            case "Requests." -> new Requests(shape);
            case "Calls." -> new Calls();
            case "Onnx." -> new Onnx(shape);
            case "Records." -> new Records(shape);
            case "Embedding." -> new Embedding(shape);
            case "ArrowColumn." -> new ArrowColumn(shape);
            case "Sources." -> new Sources(shape);
            default -> new Bulk(shape);
        };
    }

    @Setup(Level.Iteration)
    public void takeTurn() throws NoSuchMethodException, OrtException {
        String[] names = methods.split(" ");
        String name = names[turn++ % names.length];
        int start = name.indexOf('.') + 1;
        String prefix = name.substring(0, start);
        if (!subjects.containsKey(prefix)) {
            subjects.put(prefix, newSubject(prefix));
        }
        subject = subjects.get(prefix);
        method = subject.getClass().getDeclaredMethod(name.substring(start));
    }

    @Benchmark
    public Object run() throws ReflectiveOperationException {
        return method.invoke(subject);
    }
}
