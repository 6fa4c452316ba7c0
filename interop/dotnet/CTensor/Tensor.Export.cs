using System.Buffers;

namespace CTensor;

// Out of a tensor: copies, shared memory and single numbers.
public sealed unsafe partial class Tensor
{
    /// <summary>
    /// Copies the elements into new arrays: <c>float[][]</c>, <c>float[,]</c>, <c>long[][,]</c> and so on. They are
    /// cast to the array's element type.
    /// </summary>
    /// <exception cref="OverflowException">An element is outside the range of that integer type.</exception>
    /// <exception cref="ShapeException">The array type does not have the tensor's number of axes.</exception>
    public TArray ToArray<TArray>()
        where TArray : class => (TArray)(object)Unpacker.Unpack(this, typeof(TArray));

    /// <summary>Copies the elements in row-major order, cast to <typeparamref name="T"/>, from any strides.</summary>
    /// <exception cref="OverflowException">An element is outside the range of that integer type.</exception>
    /// <exception cref="ShapeException">The destination is too short.</exception>
    public void CopyTo<T>(Span<T> destination)
        where T : unmanaged
    {
        long count = Numel;
        if (count > destination.Length)
        {
            throw Errors.For(
                Status.Shape, $"the tensor has {count} elements, but the destination holds {destination.Length}");
        }
        using var block = new PinnedBlock(this, Elements.Of<T>());
        new ReadOnlySpan<T>(block.Data, checked((int)block.Node.Count)).CopyTo(destination);
    }

    /// <inheritdoc cref="CopyTo{T}(Span{T})"/>
    public void CopyTo<T>(T[] destination)
        where T : unmanaged => CopyTo(destination.AsSpan());

    /// <summary>Reads one element, cast to <typeparamref name="T"/>.</summary>
    /// <param name="position">One index for each axis. A tensor with a single element needs none.</param>
    /// <exception cref="OverflowException">The element is outside the range of that integer type.</exception>
    public T Item<T>(params long[] position)
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(position);
        DType wanted = Elements.Of<T>();
        using var pin = new Pin(this, out Info info);
        T item;
        ref byte element = ref info.Data[Offset(info, position) * info.DType.Size()];
        return Core.Convert((byte*)&item, wanted, ref element, info.DType, 1) == Status.Ok
            ? item
            : throw Dialect.CSharp.Misfit("the element", Node.Of(ref element, info.DType, []), wanted);
    }

    /// <summary>
    /// Shares the elements of a contiguous tensor whose dtype is exactly <typeparamref name="T"/>, until the result
    /// is disposed. They stay valid that long even if the tensor is disposed first. No scope disposes the result.
    /// </summary>
    /// <exception cref="ArgumentException">The dtype differs, or the tensor is read-only or not contiguous.</exception>
    /// <example><code>using var ids = batch.Values.Borrow&lt;long&gt;();</code></example>
    public IMemoryOwner<T> Borrow<T>()
        where T : unmanaged =>
        new BorrowedMemory<T>(PinElements(writes: true, out T* data, out int length), data, length);

    /// <summary>
    /// Shares the elements of a contiguous tensor whose dtype is exactly <typeparamref name="T"/>, until the tensor
    /// is disposed. The garbage collector cannot see a span, so from now on only Dispose or a scope frees the tensor.
    /// </summary>
    /// <inheritdoc cref="Borrow{T}" path="/exception"/>
    public Span<T> AsSpan<T>()
        where T : unmanaged => ShareSpan<T>(writes: true);

    /// <summary>As <see cref="AsSpan{T}"/>, and for read-only tensors too.</summary>
    public ReadOnlySpan<T> AsReadOnlySpan<T>()
        where T : unmanaged => ShareSpan<T>(writes: false);

    /// <summary>
    /// Shares the elements, even past Dispose, for as long as the Memory is reachable or pinned: so they are freed
    /// only after a garbage collection. Its <c>Span</c> counts as one from <see cref="AsSpan{T}"/>; to use that past
    /// Dispose, keep the Memory reachable.
    /// </summary>
    /// <inheritdoc cref="Borrow{T}" path="/exception"/>
    public Memory<T> AsMemory<T>()
        where T : unmanaged => ShareMemory<T>(writes: true);

    /// <summary>As <see cref="AsMemory{T}"/>, and for read-only tensors too.</summary>
    public ReadOnlyMemory<T> AsReadOnlyMemory<T>()
        where T : unmanaged => ShareMemory<T>(writes: false);

    private static long Offset(in Info info, long[] position)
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

    private static T* Share<T>(in Info info, bool writes, out int length)
        where T : unmanaged
    {
        if (Elements.Of<T>() != info.DType)
        {
            throw Errors.For(
                Status.Type,
                $"the tensor holds {info.DType}, not {typeof(T).Name}; cast it with To(DType.{Elements.Of<T>()})");
        }
        if (writes && info.IsReadOnly)
        {
            throw Errors.For(Status.Value, "the tensor is read-only; use AsReadOnlySpan() or AsReadOnlyMemory()");
        }
        if (!info.IsContiguous)
        {
            throw Errors.For(Status.Value, "the tensor is not contiguous; call Contiguous() first");
        }
        length = info.Count <= int.MaxValue ? (int)info.Count : throw Errors.For(
            Status.Shape, $"the tensor has {info.Count} elements, too many for a span; share a slice at a time");
        return (T*)info.Data;
    }

    private Span<T> ShareSpan<T>(bool writes)
        where T : unmanaged
    {
        T* data = Share<T>(Describe(out _), writes, out int length);
        HideFromCollector();
        return new(data, length);
    }

    private Memory<T> ShareMemory<T>(bool writes)
        where T : unmanaged
    {
        var pin = new SharedPin(PinElements(writes, out T* data, out int length));
        var manager = new TensorMemory<T>(this, pin, data, length);
        Collector.NoteUnowned(ThreadAccount.Own);
        return manager.Memory;
    }

    private Pin PinElements<T>(bool writes, out T* data, out int length)
        where T : unmanaged
    {
        var pin = new Pin(this, out Info info);
        try
        {
            data = Share<T>(info, writes, out length);
            return pin;
        }
        catch
        {
            pin.Dispose();
            throw;
        }
    }
}
