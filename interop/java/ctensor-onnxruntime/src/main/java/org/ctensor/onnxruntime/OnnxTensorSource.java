package org.ctensor.onnxruntime;

import ai.onnxruntime.OnnxTensor;

import org.ctensor.DType;
import org.ctensor.Source;
import org.ctensor.Tensor;

import java.nio.ByteOrder;

/** Lets {@code Tensor.of} and the other calls read an {@code OnnxTensor}. */
public final class OnnxTensorSource implements Source<OnnxTensor> {
    /** Is for the service loader. */
    public OnnxTensorSource() {}

    @Override
    public Class<OnnxTensor> type() {
        return OnnxTensor.class;
    }

    @Override
    public Object read(OnnxTensor tensor) {
        return copyOf(tensor);
    }

    static Tensor copyOf(OnnxTensor tensor) {
        DType dtype = Port.dtypeOf(tensor.getInfo());
        long[] shape = tensor.getInfo().getShape();
        if (dtype == null) {
            throw new IllegalArgumentException(
                    "an OnnxTensor of " + tensor.getInfo().onnxType + " is not read");
        } else if (tensor.isClosed()) {
            throw new IllegalStateException("this OnnxTensor is closed");
        } else if (tensor.getInfo().getNumElements() == 0) {
            return Tensor.empty(shape, dtype);
        }
        return Tensor.fromBlob(tensor.getByteBuffer().order(ByteOrder.nativeOrder()), dtype, shape);
    }
}
