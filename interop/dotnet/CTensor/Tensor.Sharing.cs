using System.Buffers;

namespace CTensor;

// A tensor's memory, as C# sees it.
public sealed unsafe partial class Tensor
{
    private static readonly Function Duplicate = new("Tensor.clone");

    internal bool IsCopyOfRows { get; init; }

    // A Ragged's lengths and offsets are read-only, so that they cost nothing to give. A runtime wants to borrow them.
    private Tensor Writable => IsCopyOfRows && IsReadOnly ? CopyOf(Duplicate) : this;

    /// <summary>
    /// Shares the elements of a contiguous tensor whose dtype is exactly <typeparamref name="T"/>, until the result
    /// is disposed. They stay valid that long even if the tensor is disposed first. No scope disposes the result.
    /// </summary>
    /// <exception cref="ArgumentException">The dtype differs, or the tensor is read-only or not contiguous.</exception>
    /// <example><code>using var ids = batch.Values.Borrow&lt;long&gt;();</code></example>
    public IMemoryOwner<T> Borrow<T>()
        where T : unmanaged =>
        new BorrowedMemory<T>(Writable.PinElements(writes: true, out T* data, out int length), data, length);

    /// <summary>
    /// Shares the elements of a contiguous tensor whose dtype is exactly <typeparamref name="T"/>, until the tensor
    /// is disposed. The garbage collector cannot see a span, so from now on only Dispose or a scope frees the tensor.
    /// </summary>
    /// <inheritdoc cref="Borrow{T}" path="/exception"/>
    public Span<T> AsSpan<T>()
        where T : unmanaged => Writable.ShareSpan<T>(writes: true);

    /// <summary>As <see cref="AsSpan{T}"/>, and for read-only tensors too.</summary>
    public ReadOnlySpan<T> AsReadOnlySpan<T>()
        where T : unmanaged => ShareSpan<T>(writes: false);

    /// <summary>
    /// Shares the elements, even past Dispose, for as long as the Memory is reachable or pinned: so they are freed
    /// only after a garbage collection. If you keep its <c>Span</c>, keep the Memory reachable too.
    /// </summary>
    /// <inheritdoc cref="Borrow{T}" path="/exception"/>
    public Memory<T> AsMemory<T>()
        where T : unmanaged => Writable.ShareMemory<T>(writes: true);

    /// <summary>As <see cref="AsMemory{T}"/>, and for read-only tensors too.</summary>
    public ReadOnlyMemory<T> AsReadOnlyMemory<T>()
        where T : unmanaged => ShareMemory<T>(writes: false);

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
        Pin pin = PinElements(writes, out T* data, out int length);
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
