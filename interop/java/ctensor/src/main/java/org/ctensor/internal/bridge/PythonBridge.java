package org.ctensor.internal.bridge;

import org.ctensor.Tensor;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.DTypes;
import org.ctensor.internal.ffi.Errors;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.ffi.Interpreter;
import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.memory.Buffers;
import org.ctensor.internal.pack.Dialect;
import org.ctensor.internal.pack.Packer;
import org.ctensor.internal.pack.Padding;
import org.ctensor.internal.pack.Parcel;
import org.ctensor.internal.pack.Sources;
import org.ctensor.internal.pack.Unpacker;

import java.lang.reflect.Constructor;
import java.nio.Buffer;

/**
 * What {@code ctensor.interop} calls through JPype.
 *
 * <p>A dtype is its code, or below zero for none. The receiver of a handle releases it.
 */
public final class PythonBridge {
    private static volatile Parcel standing;

    private PythonBridge() {}

    /** Comes before all else. Gives whether this library calls the core of that table. */
    public static boolean connect(long table) {
        Interpreter.require();
        return Table.address() == table;
    }

    public static void setStandingParcel(long address) {
        standing = new Parcel(address);
    }

    /** Takes the dtype from the standing parcel, and leaves the result there. */
    public static void dense(Object data) {
        fill(standing, data, null);
    }

    /** For a call with a null value, or one that comes while the standing parcel is in use. */
    public static void denseInto(Object data, long parcelAddress, Object nullValue) {
        fill(new Parcel(parcelAddress), data, nullValue);
    }

    private static void fill(Parcel parcel, Object data, Object nullValue) {
        try (Sources sources = new Sources(nullValue, Dialect.PYTHON)) {
            parcel.putHandle(
                    Packer.dense(data, DTypes.ofCode(parcel.dtypeCode()), sources, parcel));
        }
    }

    /** The options stay the caller's. */
    public static long padded(Object data, int dtype, long options, Object nullValue) {
        Padding padding = new Padding();
        padding.dtype = DTypes.ofCode(dtype);
        padding.fromPython = new Handle(options);
        try (Sources sources = new Sources(nullValue, Dialect.PYTHON)) {
            return Packer.padded(data, padding, sources);
        }
    }

    public static long ragged(Object data, int dtype, Object nullValue) {
        try (Sources sources = new Sources(nullValue, Dialect.PYTHON)) {
            return Packer.ragged(data, DTypes.ofCode(dtype), sources);
        }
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
        Constructor<Tensor> hidden = Tensor.class.getDeclaredConstructor(long.class);
        hidden.setAccessible(true);
        return hidden.newInstance(handle);
    }

    /** The handle stays the caller's. */
    public static Object unpack(long handle) {
        return Unpacker.unpack(handle, null);
    }

    public static String messageOf(Throwable error) {
        return Errors.messageInPython(error);
    }

    public static int statusOf(Throwable error) {
        return Errors.statusOf(error);
    }
}
