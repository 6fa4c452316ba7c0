package bench;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.index.NDIndex;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.translate.Batchifier;
import ai.djl.translate.PaddingStackBatchifier;

import org.bytedeco.javacpp.PointerScope;
import org.ctensor.Batch;
import org.ctensor.Tensor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

import java.util.Arrays;

/** The calls of a training loop, in ctensor, DJL and JavaCPP. Each frees what it makes. */
@SuppressWarnings("try")
public final class Everyday {
    private static final float[][] STATES = (float[][]) Data.floats(64, 8);
    private static final float[] ROW = STATES[9];
    private static final float[] SLICE = Arrays.copyOfRange(STATES[3], 1, 5);
    private static final int[][] TOKENS = Data.tokens();

    private Everyday() {}

    static class Own {
        private final Tensor states = Tensor.of(STATES);
        private final Tensor row = Tensor.of(ROW);

        Own() {
            Data.check(STATES, states.toArray());
            Data.check(SLICE, states.get("3, 1:5").toArray());
            Data.check(Data.paddedFlat(TOKENS), Batch.of(TOKENS).values().flatten().toArray());
            assign();
            Data.check(ROW, states.get(3).toArray());
        }

        void create() {
            Tensor.of(STATES).close();
        }

        void slice() {
            states.get("3, 1:5").close();
        }

        void assign() {
            states.set(row, "{}", 3);
        }

        void pad() {
            Batch.of(TOKENS).close();
        }
    }

    static class Djl {
        private final NDManager manager = NDManager.newBaseManager();
        private final NDArray states = manager.create(STATES);
        private final NDArray row = manager.create(ROW);
        private final Batchifier padder =
                PaddingStackBatchifier.builder()
                        .optIncludeValidLengths(true)
                        .addPad(0, 0, owner -> owner.zeros(new Shape(1), DataType.INT32))
                        .build();

        Djl() {
            Data.check(Data.flatten(STATES), states.toFloatArray());
            Data.check(SLICE, states.get("3, 1:5").toFloatArray());
            Data.check(Data.paddedFlat(TOKENS), padded(manager).toIntArray());
            assign();
            Data.check(ROW, states.get(3).toFloatArray());
        }

        void create() {
            manager.create(STATES).close();
        }

        void slice() {
            states.get("3, 1:5").close();
        }

        void assign() {
            states.set(new NDIndex("{}", 3), row);
        }

        void pad() {
            try (NDManager step = manager.newSubManager()) {
                padded(step);
            }
        }

        private NDArray padded(NDManager owner) {
            NDList[] rows = new NDList[TOKENS.length];
            Arrays.setAll(rows, i -> new NDList(owner.create(TOKENS[i])));
            return padder.batchify(rows).head();
        }
    }

    @State(Scope.Thread)
    public static class JavaCpp {
        @Setup
        public void check() {
            float[] elements = new float[64 * 8];
            org.bytedeco.pytorch.Tensor tensor = flattenAndCreate();
            tensor.data_ptr_float().get(elements);
            tensor.close();
            Data.check(Data.flatten(STATES), elements);
        }

        @Benchmark
        public void create() {
            try (PointerScope temporaries = new PointerScope()) {
                flattenAndCreate();
            }
        }

        private static org.bytedeco.pytorch.Tensor flattenAndCreate() {
            return org.bytedeco.pytorch.Tensor.create(Data.flatten(STATES), 64, 8);
        }
    }
}
