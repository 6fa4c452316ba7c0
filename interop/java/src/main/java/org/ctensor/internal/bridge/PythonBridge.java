package org.ctensor.internal.bridge;

import org.ctensor.DType;
import org.ctensor.Tensor;
import org.ctensor.internal.ffi.Core;
import org.ctensor.internal.ffi.DTypes;
import org.ctensor.internal.ffi.Errors;
import org.ctensor.internal.ffi.Interpreter;
import org.ctensor.internal.memory.Buffers;
import org.ctensor.internal.pack.Packer;
import org.ctensor.internal.pack.Parcel;
import org.ctensor.internal.pack.Unpacker;

import java.lang.reflect.Constructor;
import java.nio.Buffer;

/**
 * What {@code ctensor.interop} calls through JPype.
 *
 * <p>A dtype is its code, or -1 for none. The receiver of a handle releases it.
 */
public final class PythonBridge {
    private static volatile Parcel standing;

    private PythonBridge() {}

    public static void setStandingParcel(long address) {
        Interpreter.require();
        standing = new Parcel(address);
    }

    /** Takes the dtype from the standing parcel, and leaves the result there. */
    public static void dense(Object data) {
        fill(standing, data);
    }

    /** For a call that comes while the standing parcel is in use. */
    public static void denseInto(Object data, long parcelAddress) {
        Interpreter.require();
        fill(new Parcel(parcelAddress), data);
    }

    private static void fill(Parcel parcel, Object data) {
        parcel.putHandle(Packer.dense(data, dtypeOf(parcel.dtypeCode()), parcel));
    }

    /** The padding stays the caller's. */
    public static long padded(Object data, int dtype, long padding) {
        Interpreter.require();
        return Packer.padded(data, dtypeOf(dtype), padding);
    }

    public static long[] ragged(Object data, int dtype) {
        return Packer.ragged(data, dtypeOf(dtype));
    }

    /** Gives 0 for data whose memory cannot be shared. */
    public static long share(Object data) {
        if (data instanceof Tensor tensor) {
            return Core.handle("as_tensor", tensor);
        }
        return data instanceof Buffer buffer && Buffers.canWrap(buffer)
                ? Buffers.wrap(buffer, null, new long[0])
                : 0;
    }

    public static Tensor adopt(long handle) throws ReflectiveOperationException {
        Interpreter.require();
        Constructor<Tensor> hidden = Tensor.class.getDeclaredConstructor(long.class);
        hidden.setAccessible(true);
        return hidden.newInstance(handle);
    }

    /** The handle stays the caller's. */
    public static Object unpack(long handle) {
        Interpreter.require();
        return Unpacker.unpack(handle, null);
    }

    public static int statusOf(Throwable error) {
        return Errors.statusOf(error);
    }

    private static DType dtypeOf(int code) {
        return code < 0 ? null : DTypes.ofCode(code);
    }
}
