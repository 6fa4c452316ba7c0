namespace CTensor;

// Single elements and short rows, which take one native call. The core declines all that is unusual, and the general
// way then gives the result or the error.
public sealed unsafe partial class Tensor
{
    // The collector cannot stop a thread during such a call, so it must be brief.
    private const int MostRowBytes = 4096;
    private const int OneElement = -1;

    /// <summary>Reads one element, cast to <typeparamref name="T"/>.</summary>
    /// <param name="position">One index for each axis. A tensor with a single element needs none.</param>
    /// <exception cref="OverflowException">The element is outside the range of that integer type.</exception>
    public T Item<T>(params long[] position)
        where T : unmanaged => ReadItem<T>(position ?? throw new ArgumentNullException(nameof(position)));

    /// <inheritdoc cref="Item{T}(long[])" path="/summary|/exception"/>
    public T Item<T>(long index)
        where T : unmanaged => ReadItem<T>([index]);

    /// <inheritdoc cref="Item{T}(long)"/>
    public T Item<T>(long row, long column)
        where T : unmanaged => ReadItem<T>([row, column]);

    /// <inheritdoc cref="Item{T}(long)"/>
    public T Item<T>(long plane, long row, long column)
        where T : unmanaged => ReadItem<T>([plane, row, column]);

    /// <summary>A copy that takes no native memory until it is used as a tensor, or null for any other array.</summary>
    internal static Tensor? DeferredRow(Array data)
    {
        if (RowType(data) is not DType dtype)
        {
            return null;
        }
        var row = new Tensor(dtype switch
        {
            DType.Float32 => Unsafe.As<float[]>(data).AsSpan().ToArray(),
            DType.Float64 => Unsafe.As<double[]>(data).AsSpan().ToArray(),
            DType.Int32 => Unsafe.As<int[]>(data).AsSpan().ToArray(),
            DType.Int64 => Unsafe.As<long[]>(data).AsSpan().ToArray(),
            _ => data.Clone(),
        });
        Scope.TryCollect(row);
        return row;
    }

    /// <summary>The dtype of a short array of numbers. The type must be exact: a uint[] also <c>is int[]</c>.</summary>
    private static DType? RowType(object? data) => data is null ? null
        : data.GetType() == typeof(float[]) ? IfShort<float>(data)
        : data.GetType() == typeof(double[]) ? IfShort<double>(data)
        : data.GetType() == typeof(int[]) ? IfShort<int>(data)
        : data.GetType() == typeof(long[]) ? IfShort<long>(data)
        : data.GetType() == typeof(short[]) ? IfShort<short>(data)
        : data.GetType() == typeof(byte[]) ? IfShort<byte>(data)
        : data.GetType() == typeof(Half[]) ? IfShort<Half>(data)
        : null;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static DType? IfShort<T>(object row)
        where T : unmanaged => Unsafe.As<T[]>(row).Length <= MostRowBytes / sizeof(T) ? Elements.Of<T>() : null;

    private static long Offset(in Info info, ReadOnlySpan<long> position)
    {
        if (position.Length != info.Rank && !(position.Length == 0 && info.Count == 1))
        {
            throw Errors.For(
                Status.Shape,
                $"one element of shape {Axes.Format(info.Shape)} needs {info.Rank} indices, not {position.Length}");
        }
        long offset = 0;
        for (int axis = 0; axis < position.Length; axis++)
        {
            long index = position[axis], size = info.Shape[axis];
            if (index < -size || index >= size)
            {
                throw Errors.For(Status.Index, $"index {index} is out of bounds for dimension {axis} with size {size}");
            }
            offset += (index < 0 ? index + size : index) * info.Strides[axis];
        }
        return offset;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private T ReadItem<T>(ReadOnlySpan<long> position)
        where T : unmanaged
    {
        T item;
        fixed (long* first = position)
        {
            int done = Core.Table->TryRead(Handle, first, position.Length, &item, Elements.Of<T>(), OneElement);
            return done != 0 ? item : CastItem<T>(position);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private T CastItem<T>(ReadOnlySpan<long> position)
        where T : unmanaged
    {
        DType wanted = Elements.Of<T>();
        using var pin = new Pin(this, out Info info);
        T item;
        ref byte element = ref info.Data[Offset(info, position) * info.DType.Size()];
        return Core.Convert((byte*)&item, wanted, ref element, info.DType, 1) == Status.Ok
            ? item
            : throw Dialect.CSharp.Misfit("the element", Node.Of(ref element, info.DType, []), wanted);
    }

    private bool TryWrite(ReadOnlySpan<long> position, object? value) => value switch
    {
        float item => TryWrite(position, ref item, DType.Float32, 1),
        int item => TryWrite(position, ref item, DType.Int32, 1),
        long item => TryWrite(position, ref item, DType.Int64, 1),
        double item => TryWrite(position, ref item, DType.Float64, 1),
        bool item => TryWrite(position, ref item, DType.Bool, 1),
        byte item => TryWrite(position, ref item, DType.UInt8, 1),
        _ => RowType(value) is DType dtype && Unsafe.As<Array>(value!) is var row
            && TryWrite(position, ref MemoryMarshal.GetArrayDataReference(row), dtype, row.Length),
    };

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryWrite<T>(ReadOnlySpan<long> position, ref T source, DType dtype, int length)
        where T : unmanaged
    {
        fixed (long* first = position)
        fixed (T* elements = &source)
        {
            return Core.Table->TryWrite(Handle, first, position.Length, elements, dtype, length) != 0;
        }
    }
}
