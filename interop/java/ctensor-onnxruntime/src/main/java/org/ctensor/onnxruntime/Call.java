package org.ctensor.onnxruntime;

import ai.onnxruntime.OnnxSequence;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;

import org.ctensor.Borrow;
import org.ctensor.DType;
import org.ctensor.Fields;
import org.ctensor.ShapeException;
import org.ctensor.Tensor;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One run of a model, with the memory that is lent to it. Its tensors belong to the caller's scope.
 */
final class Call implements AutoCloseable {
    private final OrtEnvironment runtime = OrtEnvironment.getEnvironment();
    private final Signature signature;
    private final Map<String, OnnxTensor> inputs = new HashMap<>();
    private final Map<String, Long> axisSizes = new HashMap<>();
    private final List<OnnxTensor> made = new ArrayList<>();
    private final List<Borrow> borrows = new ArrayList<>();

    Call(Signature signature) {
        this.signature = signature;
    }

    void feed(Fields fields) throws OrtException {
        List<String> names = signature.match(fields.names());
        for (int i = 0; i < names.size(); i++) {
            Port input = signature.inputs.get(i);
            String name = names.get(i);
            try {
                inputs.put(
                        input.name(),
                        input.isText() ? text(input, fields, name) : numbers(input, fields, name));
            } catch (IllegalArgumentException | ClassCastException misfit) {
                String message =
                        "the model wants the input " + input + ", but " + misfit.getMessage();
                throw misfit instanceof ShapeException
                        ? new ShapeException(message)
                        : new IllegalArgumentException(message, misfit);
            }
        }
    }

    private OnnxTensor numbers(Port input, Fields fields, String name) throws OrtException {
        if (!input.canShare()) {
            throw new IllegalArgumentException("that type cannot be given from Java");
        }
        Tensor field = fields.get(name);
        long[] shape = field.shape();
        requireShape(input, name, shape);
        return lend(
                field.dtype() == input.dtype() ? field : cast(field, input.dtype(), name),
                input,
                shape);
    }

    private OnnxTensor text(Port input, Fields fields, String name) throws OrtException {
        String[] texts = fields.list(name, String.class).toArray(String[]::new);
        if (Arrays.asList(texts).contains(null)) {
            throw new IllegalArgumentException(
                    name + "[" + Arrays.asList(texts).indexOf(null) + "] is null");
        }
        // Converted pipelines take each column as a matrix.
        long[] shape =
                input.shape().length == 2
                        ? new long[] {texts.length, 1}
                        : new long[] {texts.length};
        requireShape(input, name, shape);
        made.add(OnnxTensor.createTensor(runtime, texts, shape));
        return made.get(made.size() - 1);
    }

    private void requireShape(Port input, String name, long[] shape) {
        if (!input.takes(shape)) {
            throw new ShapeException("the field " + name + " has shape " + Arrays.toString(shape));
        }
        input.learn(shape, axisSizes);
    }

    /** No integer wraps, and no fraction is dropped. */
    private static Tensor cast(Tensor field, DType dtype, String name) {
        Tensor cast;
        try {
            cast = Tensor.of(field, dtype);
        } catch (IllegalArgumentException misfit) {
            throw new IllegalArgumentException(
                    name + misfit.getMessage().replaceFirst("^data", ""));
        }
        if (field.dtype().isFloatingPoint()
                && !dtype.isFloatingPoint()
                && !cast.to(field.dtype()).equal(field)) {
            throw new IllegalArgumentException("the field " + name + " holds fractions");
        }
        return cast;
    }

    private OnnxTensor lend(Tensor tensor, Port port, long[] shape) throws OrtException {
        Borrow bytes = (tensor.isContiguous() ? tensor : tensor.contiguous()).borrow();
        borrows.add(bytes);
        made.add(OnnxTensor.createTensor(runtime, bytes.buffer(), shape, port.tensor().type));
        return made.get(made.size() - 1);
    }

    /** The model writes straight into each output whose shape follows from those of the inputs. */
    Map<String, Object> run(OrtSession session, List<Port> wanted) throws OrtException {
        Map<String, Object> results = new LinkedHashMap<>();
        Map<String, OnnxTensor> lent = new HashMap<>();
        Set<String> copied = new HashSet<>();
        for (Port output : wanted) {
            long[] shape =
                    output.canShare() && !signature.misleads ? output.foretell(axisSizes) : null;
            Tensor tensor =
                    shape == null || !fitsABuffer(shape, output.dtype())
                            ? null
                            : Tensor.empty(shape, output.dtype());
            results.put(output.name(), tensor);
            if (tensor == null) {
                copied.add(output.name());
            } else {
                lent.put(output.name(), lend(tensor, output, shape));
            }
        }
        try {
            return collect(session.run(inputs, copied, lent), copied, results);
        } catch (OrtException failure) {
            if (lent.isEmpty()) {
                throw failure;
            }
        }
        // An exporter may give one name to axes of different sizes. A true failure comes again.
        Set<String> all = Set.copyOf(results.keySet());
        collect(session.run(inputs, all), all, results);
        signature.misleads = true;
        return results;
    }

    private static boolean fitsABuffer(long[] shape, DType dtype) {
        double bytes = dtype.itemSize();
        for (long size : shape) {
            bytes *= size;
        }
        return bytes < Integer.MAX_VALUE / 2;
    }

    private static Map<String, Object> collect(
            OrtSession.Result result, Set<String> names, Map<String, Object> results)
            throws OrtException {
        try (result) {
            for (String name : names) {
                results.put(name, copyOf(result.get(name).orElseThrow()));
            }
        }
        return results;
    }

    /** A tensor of numbers, or else a list. */
    private static Object copyOf(OnnxValue value) throws OrtException {
        if (value instanceof OnnxTensor tensor && Port.dtypeOf(tensor.getInfo()) != null) {
            return OnnxTensorSource.copyOf(tensor);
        } else if (!(value instanceof OnnxSequence)) {
            Object content = value.getValue();
            return content instanceof Object[] items ? Arrays.asList(items) : List.of(content);
        }
        List<? extends OnnxValue> items = ((OnnxSequence) value).getValue();
        try {
            List<Object> contents = new ArrayList<>();
            for (OnnxValue item : items) {
                contents.add(item.getValue());
            }
            return contents;
        } finally {
            OnnxValue.close(items);
        }
    }

    @Override
    public void close() {
        made.forEach(OnnxTensor::close);
        borrows.forEach(Borrow::close);
    }
}
