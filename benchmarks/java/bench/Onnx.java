package bench;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;

import org.bytedeco.javacpp.FloatPointer;
import org.ctensor.Borrow;
import org.ctensor.Tensor;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.tensorflow.ndarray.NdArrays;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.ndarray.StdArrays;
import org.tensorflow.ndarray.buffer.DataBuffers;

import java.nio.FloatBuffer;

/** The ways from a {@code float[][]} to an input of ONNX Runtime. Each frees what it makes. */
final class Onnx {
    private final OrtEnvironment runtime = OrtEnvironment.getEnvironment();
    private final float[][] rows;
    private final long[] shape;
    private boolean checking = true;

    Onnx(String sizes) throws OrtException {
        runtime.setTelemetry(false);
        rows = (float[][]) Data.floats(Data.sizes(sizes));
        shape = new long[] {rows.length, rows[0].length};
        in();
        byCreateTensor();
        byStdArrays();
        byNd4j();
        checking = false;
    }

    void in() throws OrtException {
        try (Tensor tensor = Tensor.of(rows);
                Borrow bytes = tensor.borrow()) {
            use(OnnxTensor.createTensor(runtime, bytes.buffer(), shape, OnnxJavaType.FLOAT));
        }
    }

    void byCreateTensor() throws OrtException {
        use(OnnxTensor.createTensor(runtime, rows));
    }

    void byStdArrays() throws OrtException {
        try (FloatPointer fresh = new FloatPointer(shape[0] * shape[1])) {
            FloatBuffer floats = fresh.asBuffer();
            StdArrays.copyTo(rows, NdArrays.wrap(Shape.of(shape), DataBuffers.of(floats)));
            use(OnnxTensor.createTensor(runtime, floats, shape));
        }
    }

    void byNd4j() throws OrtException {
        try (INDArray array = Nd4j.create(rows)) {
            use(OnnxTensor.createTensor(runtime, array.data().asNioFloat(), shape));
        }
    }

    private void use(OnnxTensor input) throws OrtException {
        try (input) {
            if (checking) {
                Data.check(rows, input.getValue());
            }
        }
    }
}
