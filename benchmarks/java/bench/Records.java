package bench;

import org.ctensor.Borrow;
import org.ctensor.DType;
import org.ctensor.Fields;
import org.ctensor.Scope;
import org.ctensor.Tensor;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** A replay memory's steps to one tensor for each field, beside loops written for that record. */
@SuppressWarnings("try")
final class Records {
    private static final int WIDTH = 8;

    record Step(float[] state, int action, float reward, float[] next, boolean done) {}

    private final List<Step> steps = new ArrayList<>();

    Records(String count) {
        Random random = new Random(0);
        for (int i = 0; i < Integer.parseInt(count); i++) {
            float[][] states = (float[][]) Data.floats(2, WIDTH);
            states[0][0] = i;
            steps.add(
                    new Step(
                            states[0],
                            random.nextInt(4),
                            random.nextFloat(),
                            states[1],
                            random.nextBoolean()));
        }
        Data.check(contentOf(this::viaArrays), contentOf(this::fields));
        Data.check(contentOf(this::viaBuffers), contentOf(this::fields));
    }

    private static Object[] contentOf(Supplier<List<Tensor>> work) {
        try (Scope scope = Scope.open()) {
            return work.get().stream().map(Tensor::toArray).toArray();
        }
    }

    void join() {
        try (Scope scope = Scope.open()) {
            fields();
        }
    }

    void byArrays() {
        try (Scope scope = Scope.open()) {
            viaArrays();
        }
    }

    void byBuffers() {
        try (Scope scope = Scope.open()) {
            viaBuffers();
        }
    }

    private List<Tensor> fields() {
        Fields fields = Fields.of(steps);
        return List.of(
                fields.get("state"),
                fields.get("action"),
                fields.get("reward"),
                fields.get("next"),
                fields.get("done"));
    }

    private List<Tensor> viaArrays() {
        int count = steps.size();
        float[] states = new float[count * WIDTH];
        int[] actions = new int[count];
        float[] rewards = new float[count];
        float[] nexts = new float[count * WIDTH];
        boolean[] dones = new boolean[count];
        for (int i = 0; i < count; i++) {
            Step step = steps.get(i);
            System.arraycopy(step.state(), 0, states, i * WIDTH, WIDTH);
            actions[i] = step.action();
            rewards[i] = step.reward();
            System.arraycopy(step.next(), 0, nexts, i * WIDTH, WIDTH);
            dones[i] = step.done();
        }
        return List.of(
                Tensor.fromBlob(states, count, WIDTH),
                Tensor.of(actions),
                Tensor.of(rewards),
                Tensor.fromBlob(nexts, count, WIDTH),
                Tensor.of(dones));
    }

    private List<Tensor> viaBuffers() {
        int count = steps.size();
        List<Tensor> tensors =
                List.of(
                        Tensor.empty(count, WIDTH),
                        Tensor.empty(new long[] {count}, DType.INT32),
                        Tensor.empty(count),
                        Tensor.empty(count, WIDTH),
                        Tensor.empty(new long[] {count}, DType.BOOL));
        Borrow[] borrows = tensors.stream().map(Tensor::borrow).toArray(Borrow[]::new);
        FloatBuffer states = borrows[0].buffer().asFloatBuffer();
        IntBuffer actions = borrows[1].buffer().asIntBuffer();
        FloatBuffer rewards = borrows[2].buffer().asFloatBuffer();
        FloatBuffer nexts = borrows[3].buffer().asFloatBuffer();
        ByteBuffer dones = borrows[4].buffer();
        for (Step step : steps) {
            states.put(step.state());
            actions.put(step.action());
            rewards.put(step.reward());
            nexts.put(step.next());
            dones.put((byte) (step.done() ? 1 : 0));
        }
        for (Borrow borrow : borrows) {
            borrow.close();
        }
        return tensors;
    }
}
