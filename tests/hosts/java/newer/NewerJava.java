import org.ctensor.Borrow;
import org.ctensor.DType;
import org.ctensor.Scope;
import org.ctensor.Tensor;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;

/** Uses what Java 17 lacks: memory segments and virtual threads. */
final class NewerJava {
    public static void main(String[] arguments) {
        MemorySegment floats;
        try (Arena arena = Arena.ofConfined();
                Scope scope = Scope.open()) {
            floats = arena.allocateFrom(ValueLayout.JAVA_FLOAT, 1, 2, 3, 4);
            Tensor copy = Tensor.fromBlob(floats, DType.FLOAT32, 2, -1);
            Tensor.wrap(floats, DType.FLOAT32, -1, 2).mul_(2);
            System.out.println(
                    copy.getInt(1, 1) + " " + floats.getAtIndex(ValueLayout.JAVA_FLOAT, 3));
            System.out.println(Tensor.wrap(floats.asReadOnly(), DType.UINT8).isReadOnly());
            System.out.println(
                    Tensor.of(MemorySegment.ofArray(new byte[] {-1}), DType.UINT8).getInt());
            try (Borrow borrow = copy.borrow()) {
                System.out.println(
                        MemorySegment.ofBuffer(borrow.buffer()).get(ValueLayout.JAVA_FLOAT, 4));
            }
        }
        try {
            Tensor.wrap(floats, DType.FLOAT32);
        } catch (IllegalStateException refusal) {
            System.out.println(refusal.getMessage());
        }

        LongAdder total = new LongAdder();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int task = 0; task < 10_000; task++) {
                threads.execute(
                        () -> {
                            try (Scope scope = Scope.open()) {
                                Tensor pair = Tensor.of(new int[] {1, 2}, DType.FLOAT32);
                                Thread.yield();
                                total.add(pair.sum().getLong());
                            }
                        });
            }
        }
        System.out.println(total + " " + Tensor.liveCount());
    }
}
