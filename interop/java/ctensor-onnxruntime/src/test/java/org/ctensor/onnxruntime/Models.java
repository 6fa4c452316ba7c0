package org.ctensor.onnxruntime;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Writes small models as the protocol buffers of onnx.proto, whose field numbers these are. A
 * benchmark uses it too.
 */
public final class Models {
    public static final int FLOAT = 1;
    public static final int INT32 = 6;
    public static final int INT64 = 7;
    public static final int STRING = 8;
    public static final int BOOL = 9;
    public static final int FLOAT16 = 10;

    private Models() {}

    /** Takes the nodes, inputs and outputs of a graph. */
    public static OrtSession session(byte[]... parts) throws OrtException {
        OrtEnvironment runtime = OrtEnvironment.getEnvironment();
        runtime.setTelemetry(false);
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setSessionLogLevel(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
            options.setIntraOpNumThreads(1);
            byte[] model =
                    join(
                            number(1, 8),
                            message(8, number(2, 17)),
                            message(7, text(2, "graph"), join(parts)));
            return runtime.createSession(model, options);
        }
    }

    public static byte[] node(String operation, String output, String... inputs) {
        byte[] fields = join(text(2, output), text(4, operation));
        for (String input : inputs) {
            fields = join(fields, text(1, input));
        }
        return message(1, fields);
    }

    public static byte[] constant(String name, float[][] rows) {
        ByteBuffer bytes = ByteBuffer.allocate(rows.length * rows[0].length * Float.BYTES);
        FloatBuffer floats = bytes.order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer();
        Arrays.stream(rows).forEach(floats::put);
        return message(
                5,
                number(1, rows.length),
                number(1, rows[0].length),
                number(2, FLOAT),
                text(8, name),
                message(9, bytes.array()));
    }

    /** An axis is a size or a name. */
    public static byte[] input(String name, int type, Object... axes) {
        return message(11, value(name, type, axes));
    }

    public static byte[] output(String name, int type, Object... axes) {
        return message(12, value(name, type, axes));
    }

    private static byte[] value(String name, int type, Object[] axes) {
        byte[] shape = {};
        for (Object axis : axes) {
            shape =
                    join(
                            shape,
                            message(
                                    1,
                                    axis instanceof Integer size
                                            ? number(1, size)
                                            : text(2, (String) axis)));
        }
        return join(text(1, name), message(2, message(1, number(1, type), message(2, shape))));
    }

    private static byte[] number(int field, int value) {
        return join(varint(field << 3), varint(value));
    }

    private static byte[] text(int field, String value) {
        return message(field, value.getBytes(StandardCharsets.UTF_8));
    }

    private static byte[] message(int field, byte[]... parts) {
        return join(varint(field << 3 | 2), varint(join(parts).length), join(parts));
    }

    private static byte[] varint(int value) {
        return value < 0x80
                ? new byte[] {(byte) value}
                : join(new byte[] {(byte) (value | 0x80)}, varint(value >> 7));
    }

    private static byte[] join(byte[]... parts) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (byte[] part : parts) {
            all.writeBytes(part);
        }
        return all.toByteArray();
    }
}
