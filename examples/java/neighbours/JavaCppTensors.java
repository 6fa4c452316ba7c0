import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.pytorch.Scalar;
import org.bytedeco.pytorch.TensorOptions;
import org.bytedeco.pytorch.global.torch;
import org.bytedeco.pytorch.global.torch.ScalarType;
import org.ctensor.Batch;
import org.ctensor.Borrow;
import org.ctensor.DType;
import org.ctensor.Scope;
import org.ctensor.Tensor;

import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Copies tensors to those of JavaCPP's PyTorch and back, at any rank. */
@SuppressWarnings("try") // A scope does its work without being named.
public final class JavaCppTensors {
    private static final Map<DType, ScalarType> TYPES =
            Map.of(
                    DType.BOOL, ScalarType.Bool,
                    DType.UINT8, ScalarType.Byte,
                    DType.INT8, ScalarType.Char,
                    DType.INT16, ScalarType.Short,
                    DType.INT32, ScalarType.Int,
                    DType.INT64, ScalarType.Long,
                    DType.FLOAT16, ScalarType.Half,
                    DType.BFLOAT16, ScalarType.BFloat16,
                    DType.FLOAT32, ScalarType.Float,
                    DType.FLOAT64, ScalarType.Double);

    private JavaCppTensors() {}

    static org.bytedeco.pytorch.Tensor toTorch(Tensor tensor) {
        // from_blob shares the memory, so only a clone outlives the borrow.
        try (Tensor whole = tensor.contiguous();
                Borrow bytes = whole.borrow();
                TensorOptions options = new TensorOptions(TYPES.get(tensor.dtype()));
                var shared =
                        torch.from_blob(new BytePointer(bytes.buffer()), tensor.shape(), options)) {
            return shared.clone();
        }
    }

    static Tensor fromTorch(org.bytedeco.pytorch.Tensor tensor) {
        ScalarType type = tensor.scalar_type().intern();
        DType dtype =
                TYPES.keySet().stream().filter(it -> TYPES.get(it) == type).findAny().orElseThrow();
        try (PointerScope temporaries = new PointerScope()) {
            var whole = tensor.cpu().contiguous();
            if (whole.numel() == 0) {
                return Tensor.empty(whole.shape(), dtype);
            }
            BytePointer bytes = new BytePointer(whole.data_ptr()).capacity(whole.nbytes());
            return Tensor.fromBlob(
                    bytes.asByteBuffer().order(ByteOrder.nativeOrder()), dtype, whole.shape());
        }
    }

    public static void main(String[] arguments) {
        try (Scope scope = Scope.open();
                PointerScope ofTorch = new PointerScope()) {
            var matrix = toTorch(Tensor.of(new float[][] {{1, 2, 3}, {4, 5, 6}}));
            show(fromTorch(matrix.mul(new Scalar(2)).t()));
            show(fromTorch(toTorch(Tensor.of(new long[] {(1L << 53) + 1, 5, 0}).get("::2"))));
            show(fromTorch(toTorch(Tensor.of(new boolean[] {true, false})).logical_not()));

            // From here on every call takes PyTorch's tensors, also inside other data.
            Tensor.registerSource(org.bytedeco.pytorch.Tensor.class, JavaCppTensors::fromTorch);
            var rows =
                    List.of(
                            toTorch(Tensor.of(new int[] {2, 2})),
                            toTorch(Tensor.of(new int[] {2, 2, 3})));
            Batch batch = Batch.builder().padValue(3).of(rows);
            System.out.println(Arrays.deepToString(new Object[] {batch.values().toArray()}));
        }
    }

    private static void show(Tensor tensor) {
        String text = Arrays.deepToString(new Object[] {tensor.toArray()});
        System.out.println(tensor.dtype() + " " + text.substring(1, text.length() - 1));
    }
}
