package org.ctensor.onnxruntime;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;

import org.ctensor.Fields;
import org.ctensor.Scope;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Runs a model of ONNX Runtime on {@link Fields}.
 *
 * <pre>{@code
 * Tensor logits = Onnx.run(session, Fields.of(requests)).get("logits");
 * }</pre>
 */
public final class Onnx {
    /** Asking a session takes longer than preparing a small batch. */
    private static final Map<OrtSession, Signature> SIGNATURES =
            Collections.synchronizedMap(new WeakHashMap<>());

    private Onnx() {}

    /**
     * Gives the model's outputs, by their names.
     *
     * <p>Each input takes the field of its name in any spelling, so that {@code inputIds} feeds
     * {@code input_ids}, and other fields are left out. A field is cast to the type of its input,
     * and else its memory is shared. Any thread may call this.
     *
     * @param outputs the names of those that are wanted; by default all
     * @throws IllegalArgumentException that names the input and what the model wants, if a field is
     *     missing, or its shape or a value does not fit
     * @throws OrtException if the model fails
     */
    public static Fields run(OrtSession session, Fields inputs, String... outputs)
            throws OrtException {
        Signature signature = SIGNATURES.get(session);
        if (signature == null) {
            SIGNATURES.put(session, signature = new Signature(session));
        }
        List<Port> wanted = signature.outputs(outputs);
        try (Scope scope = Scope.open();
                Call call = new Call(signature)) {
            call.feed(inputs);
            return scope.keep(Fields.wrap(call.run(session, wanted)));
        }
    }
}
