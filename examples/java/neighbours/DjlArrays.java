import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;

import org.ctensor.Batch;
import org.ctensor.Borrow;
import org.ctensor.DType;
import org.ctensor.Scope;
import org.ctensor.Tensor;

import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Copies tensors to DJL's {@code NDArray} and back, at any rank and dtype that both have. */
@SuppressWarnings("try") // A scope does its work without being named.
public final class DjlArrays {
    private DjlArrays() {}

    static NDArray toDjl(Tensor tensor, NDManager manager) {
        DataType type =
                tensor.dtype() == DType.BOOL
                        ? DataType.BOOLEAN
                        : DataType.valueOf(tensor.dtype().name());
        // An engine may share the buffer that it is given, so only a duplicate outlives the borrow.
        try (Tensor whole = tensor.contiguous();
                Borrow bytes = whole.borrow();
                NDArray shared = manager.create(bytes.buffer(), new Shape(tensor.shape()), type)) {
            return shared.duplicate();
        }
    }

    static Tensor fromDjl(NDArray array) {
        DataType type = array.getDataType();
        DType dtype = type == DataType.BOOLEAN ? DType.BOOL : DType.valueOf(type.name());
        return Tensor.fromBlob(
                array.toByteBuffer().order(ByteOrder.nativeOrder()),
                dtype,
                array.getShape().getShape());
    }

    public static void main(String[] arguments) {
        try (Scope scope = Scope.open();
                NDManager manager = NDManager.newBaseManager()) {
            NDArray matrix = toDjl(Tensor.of(new float[][] {{1, 2, 3}, {4, 5, 6}}), manager);
            show(fromDjl(matrix.mul(2).transpose()));
            show(fromDjl(toDjl(Tensor.of(new long[] {(1L << 53) + 1, 5, 0}).get("::2"), manager)));
            show(fromDjl(toDjl(Tensor.of(new boolean[] {true, false}), manager).logicalNot()));

            // From here on every call takes an NDArray, also inside other data.
            Tensor.registerSource(NDArray.class, DjlArrays::fromDjl);
            List<NDArray> rows =
                    List.of(manager.create(new int[] {2, 2}), manager.create(new int[] {2, 2, 3}));
            Batch batch = Batch.builder().padValue(3).of(rows);
            System.out.println(Arrays.deepToString(new Object[] {batch.values().toArray()}));
        }
    }

    private static void show(Tensor tensor) {
        String text = Arrays.deepToString(new Object[] {tensor.toArray()});
        System.out.println(tensor.dtype() + " " + text.substring(1, text.length() - 1));
    }
}
