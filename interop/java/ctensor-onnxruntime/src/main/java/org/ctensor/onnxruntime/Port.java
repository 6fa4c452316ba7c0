package org.ctensor.onnxruntime;

import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.TensorInfo;

import org.ctensor.DType;

import java.util.Map;
import java.util.StringJoiner;

/**
 * An input or an output of a model.
 *
 * @param tensor null for a sequence or a map
 * @param dtype null for those, and for text
 * @param shape has -1 for a free axis. It is empty at rank 0, and where the model does not tell
 * @param axisNames of the free axes, where the model names them
 */
record Port(String name, TensorInfo tensor, DType dtype, long[] shape, String[] axisNames) {
    static Port of(NodeInfo node) {
        return node.getInfo() instanceof TensorInfo info
                ? new Port(
                        node.getName(),
                        info,
                        dtypeOf(info),
                        info.getShape(),
                        info.getDimensionNames())
                : new Port(node.getName(), null, null, new long[0], new String[0]);
    }

    static DType dtypeOf(TensorInfo info) {
        return switch (info.onnxType) {
            case ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL -> DType.BOOL;
            case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8 -> DType.UINT8;
            case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8 -> DType.INT8;
            case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16 -> DType.UINT16;
            case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16 -> DType.INT16;
            case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32 -> DType.UINT32;
            case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32 -> DType.INT32;
            case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64 -> DType.UINT64;
            case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64 -> DType.INT64;
            case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16 -> DType.FLOAT16;
            case ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16 -> DType.BFLOAT16;
            case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT -> DType.FLOAT32;
            case ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE -> DType.FLOAT64;
            default -> null;
        };
    }

    boolean isText() {
        return tensor != null && tensor.type == OnnxJavaType.STRING;
    }

    /** ONNX Runtime's Java library makes no unsigned tensor but that of bytes. */
    boolean canShare() {
        return dtype != null
                && dtype != DType.UINT16
                && dtype != DType.UINT32
                && dtype != DType.UINT64;
    }

    boolean takes(long[] sizes) {
        boolean fits = shape.length == 0 || shape.length == sizes.length;
        for (int axis = 0; fits && axis < shape.length; axis++) {
            fits = shape[axis] < 0 || shape[axis] == sizes[axis];
        }
        return fits;
    }

    /** Notes the size of each named axis. */
    void learn(long[] sizes, Map<String, Long> known) {
        for (int axis = 0; axis < shape.length; axis++) {
            if (shape[axis] < 0 && !axisNames[axis].isEmpty()) {
                known.put(axisNames[axis], sizes[axis]);
            }
        }
    }

    /** Gives null unless those sizes tell the whole shape. */
    long[] foretell(Map<String, Long> known) {
        long[] sizes = shape.clone();
        for (int axis = 0; axis < sizes.length; axis++) {
            sizes[axis] = sizes[axis] >= 0 ? sizes[axis] : known.getOrDefault(axisNames[axis], 0L);
            if (sizes[axis] == 0) {
                return null;
            }
        }
        return sizes.length == 0 ? null : sizes;
    }

    /** As in {@code input_ids, int64[batch, tokens]}. */
    @Override
    public String toString() {
        if (tensor == null) {
            return name + ", a sequence or a map";
        }
        StringJoiner axes = new StringJoiner(", ", "[", "]");
        for (int axis = 0; axis < shape.length; axis++) {
            axes.add(
                    shape[axis] >= 0
                            ? "" + shape[axis]
                            : axisNames[axis].isEmpty() ? "any" : axisNames[axis]);
        }
        return name + ", " + (isText() ? "text" : dtype == null ? tensor.onnxType : dtype) + axes;
    }
}
