package org.ctensor;

import com.fasterxml.jackson.annotation.JsonValue;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.call.Values;
import org.ctensor.internal.ffi.Casts;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Shapes;
import org.ctensor.internal.memory.Buffers;
import org.ctensor.internal.memory.Collector;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.memory.TensorOwner;
import org.ctensor.internal.pack.Elements;
import org.ctensor.internal.pack.Operands;
import org.ctensor.internal.pack.Packer;
import org.ctensor.internal.pack.Sources;
import org.ctensor.internal.pack.Unpacker;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The methods of {@link Tensor} that are written by hand. */
abstract class TensorBase extends Resource implements TensorOwner {
    TensorBase(long handle) {
        super(handle);
    }

    TensorBase(long handle, Resource whole) {
        super(handle, whole);
    }

    /** The size of each axis. */
    public long[] shape() {
        return info().shape();
    }

    /** The size of one axis; a negative one counts from the last. */
    public long size(long dim) {
        Info info = info();
        return info.size((int) Shapes.position(dim, info.rank(), "dim"));
    }

    /** The step along each axis, in elements. It may be zero or negative. */
    public long[] stride() {
        return info().strides();
    }

    /** How many elements lie before the first in the memory that this tensor views. */
    public long storageOffset() {
        return (Long) Core.value("Tensor.storage_offset", this);
    }

    /** The number of axes. */
    public int dim() {
        return info().rank();
    }

    /** The number of elements. */
    public long numel() {
        return info().numel();
    }

    /** The type of the elements. */
    public DType dtype() {
        return info().dtype();
    }

    /** Whether the elements lie in row-major order with no gaps. */
    public boolean isContiguous() {
        return info().isContiguous();
    }

    /** Whether writes are refused. */
    public boolean isReadOnly() {
        return info().isReadOnly();
    }

    /** The address of the first element. It is valid while this tensor is open and reachable. */
    public long dataPtr() {
        return info().address();
    }

    /**
     * Indexes with Python's syntax: {@code get("0, ..., {}:", start)}. Gives a view, or a copy if
     * positions or a mask select.
     *
     * @param index the text between Python's brackets; DJL's {@code *} and {@code null} work too
     * @param arguments one for each {@code {}}: an integer, a tensor, Java data or null
     */
    public Tensor get(String index, Object... arguments) {
        long result = Core.index(this, Operands.index(index, arguments));
        boolean mayBeRows =
                arguments != null && arguments.length == 1 && arguments[0] instanceof Rows;
        return mayBeRows ? Results.tensor(result, "get(Ragged)") : new Tensor(result);
    }

    /** As {@link #get(String, Object...)}, with a typed index. */
    public Tensor get(Index index) {
        return Results.tensor(Core.index(this, new Values.Spread(index.items())), "get(Ragged)");
    }

    /** Looks up each number of uneven rows on this tensor's first axis, as in a table. */
    public Ragged get(Ragged positions) {
        return new Ragged(Core.index(this, Objects.requireNonNull(positions)));
    }

    /** Gives a view of one position on each of the first axes. */
    public Tensor get(long... positions) {
        return new Tensor(Core.index(this, Values.spread(positions)));
    }

    /**
     * Assigns to the part that {@link #get(String, Object...)} selects, and returns this tensor.
     *
     * @param value a number, a tensor or any data that {@link Tensor#of} takes; it is broadcast and
     *     cast
     */
    public Tensor set(Object value, String index, Object... arguments) {
        boolean isDone = Elements.writeRow(handle(), value, index, arguments);
        return isDone ? reachable() : assign(value, this, Operands.index(index, arguments));
    }

    /** As {@link #set(Object, String, Object...)}, with a typed index. */
    public Tensor set(Object value, Index index) {
        return assign(value, this, new Values.Spread(index.items()));
    }

    /** Reads the element at one index per axis. A tensor of one element needs no index. */
    public double getDouble(long... index) {
        return Double.longBitsToDouble(readElement(index, DType.FLOAT64));
    }

    /** As {@link #getDouble}, cast to {@code float}. */
    public float getFloat(long... index) {
        return Float.intBitsToFloat((int) readElement(index, DType.FLOAT32));
    }

    /** As {@link #getDouble}, cast to {@code long}. A value outside its range is refused. */
    public long getLong(long... index) {
        return readElement(index, DType.INT64);
    }

    /** As {@link #getLong}, for {@code int}. */
    public int getInt(long... index) {
        return (int) readElement(index, DType.INT32);
    }

    /** Whether the element that {@link #getDouble} reads is not zero. */
    public boolean getBoolean(long... index) {
        return readElement(index, DType.BOOL) != 0;
    }

    /** Writes the element at one index per axis, with a cast, and returns this tensor. */
    public Tensor setDouble(double value, long... index) {
        return tryWrite(DType.FLOAT64, Double.doubleToRawLongBits(value), index)
                ? reachable()
                : writeElement(value, index);
    }

    /** As {@link #setDouble}. */
    public Tensor setFloat(float value, long... index) {
        return tryWrite(DType.FLOAT32, Float.floatToRawIntBits(value), index)
                ? reachable()
                : writeElement(value, index);
    }

    /** As {@link #setDouble}. A value that an integer dtype cannot hold is refused. */
    public Tensor setLong(long value, long... index) {
        return tryWrite(DType.INT64, value, index) ? reachable() : writeElement(value, index);
    }

    /** As {@link #setLong}. */
    public Tensor setInt(int value, long... index) {
        return tryWrite(DType.INT32, value, index) ? reachable() : writeElement(value, index);
    }

    /** As {@link #setDouble}. */
    public Tensor setBoolean(boolean value, long... index) {
        return tryWrite(DType.BOOL, value ? 1 : 0, index)
                ? reachable()
                : writeElement(value, index);
    }

    /**
     * Copies into nested arrays, from any strides, with a cast to their element type. A value
     * outside the range of an integer type is refused, but uint8 keeps its bits in a {@code byte}.
     *
     * @param arrayClass a primitive array class of this tensor's rank: {@code float[][].class}
     */
    public <T> T toArray(Class<T> arrayClass) {
        return arrayClass.cast(unpack(Objects.requireNonNull(arrayClass, "arrayClass")));
    }

    /**
     * Copies into nested arrays of the nearest Java type, or at rank 0 into a boxed number. The
     * 16-bit floats give {@code float}; uint8 keeps its bits in a {@code byte}.
     */
    public Object toArray() {
        return unpack(null);
    }

    /** Shares the memory of a contiguous tensor under 2 GiB, until the result is closed. */
    public Borrow borrow() {
        try {
            return new Borrow(handle());
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /**
     * As {@link #borrow}, but the memory is held until the buffer is garbage collected, even if the
     * tensor is closed. Where this runs often, borrow instead.
     */
    public ByteBuffer asByteBuffer() {
        try {
            return Buffers.expose(handle(), null).buffer();
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Takes this tensor out of every scope, as a constant needs. The caller closes it. */
    @Override
    public Tensor persist() {
        return (Tensor) super.persist();
    }

    /** Frees this tensor now. Its views stay valid, and closing twice is harmless. */
    @Override
    public void close() {
        Collector.end(Lease.of(this));
    }

    /** The elements as PyTorch prints them. */
    @Override
    public String toString() {
        return Lease.of(this).isOpen() ? describe("Tensor") : "tensor(closed)";
    }

    @JsonValue
    final Object toJson() {
        return Json.arraysOf(
                dtype(),
                as -> {
                    try (Tensor cast = ((Tensor) this).to(as)) {
                        return cast.toArray();
                    }
                });
    }

    private Info info() {
        try {
            return Info.of(handle());
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private Object unpack(Class<?> arrayClass) {
        try {
            return Unpacker.unpack(handle(), arrayClass);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private long readElement(long[] index, DType as) {
        long bits = Elements.read(handle(), as, index);
        reachable();
        return bits != Elements.DECLINED ? bits : readWithCast(index, as);
    }

    private long readWithCast(long[] index, DType as) {
        try (Info info = Info.pin(handle())) {
            return Casts.read(info.addressOf(index), info.dtype(), as);
        } catch (Casts.OutOfRange misfit) {
            throw misfit.at("the element", as == DType.INT32 ? int.class : long.class);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private boolean tryWrite(DType dtype, long bits, long[] index) {
        return Elements.write(handle(), dtype, bits, index);
    }

    /** Comes after a call with this tensor's handle, which the collector must not overtake. */
    private Tensor reachable() {
        Reference.reachabilityFence(this);
        return (Tensor) this;
    }

    private Tensor writeElement(Object value, long[] index) {
        // With too few indices the core would fill a whole row.
        info().addressOf(index);
        return assign(value, this, Values.spread(index));
    }

    private Tensor assign(Object value, Object... place) {
        Object[] arguments = Arrays.copyOf(place, place.length + 1);
        try (Sources sources = new Sources()) {
            boolean isDirect = Operands.data(value) == value;
            arguments[place.length] =
                    isDirect ? value : sources.own(Packer.assigned(value, sources, place));
            Core.assign(arguments);
        }
        return (Tensor) this;
    }

    static List<Tensor> listOf(long[] handles) {
        Tensor[] tensors = new Tensor[handles.length];
        Arrays.setAll(tensors, i -> new Tensor(handles[i]));
        return List.of(tensors);
    }
}
