using System.Buffers;
using System.Numerics;

namespace CTensor;

// Into a tensor: copies and shared memory.
public sealed unsafe partial class Tensor
{
    private static readonly Function PadRows = new("pad_sequence");

    /// <summary>A copy of an array, so that <c>batch[i] = row</c> works.</summary>
    /// <remarks>
    /// The target is not known yet, so boxed numbers that their common type would round become float64.
    /// </remarks>
    public static implicit operator Tensor(Array data) => DeferredRow(data) ?? UntargetedArray.Copy(data);

    /// <summary>A float64 tensor without axes. As an operand, a whole number is an exact integer.</summary>
    public static implicit operator Tensor(decimal value) => new((object)value);

    /// <summary>An int64 tensor without axes. As an operand it is exact wherever the dtype holds it.</summary>
    public static implicit operator Tensor(BigInteger value) => new((object)value);

    /// <inheritdoc cref="implicit operator Tensor(BigInteger)"/>
    public static implicit operator Tensor(Int128 value) => new((object)value);

    /// <inheritdoc cref="implicit operator Tensor(BigInteger)"/>
    public static implicit operator Tensor(UInt128 value) => new((object)value);

    /// <summary>
    /// Adds a way to read a type, with its subclasses or implementations, wherever data is taken. Of several that
    /// fit an object, the last one counts. It holds for all threads, and until the process ends.
    /// </summary>
    /// <param name="read">
    /// Gives the object's numbers in any form that is read already, such as an array or a tensor. They are copied
    /// at once, so it may reuse a buffer.
    /// </param>
    /// <exception cref="ArgumentException">
    /// The type is a number, an array or a tensor, which are read as they are.
    /// </exception>
    /// <example><code>Tensor.RegisterSource&lt;PointF&gt;(point => (point.X, point.Y));</code></example>
    public static void RegisterSource<T>(Func<T, object?> read)
    {
        ArgumentNullException.ThrowIfNull(read);
        SourceTable.Register(typeof(T), value => read((T)value));
    }

    /// <summary>Copies nested data of even shape.</summary>
    /// <param name="data">
    /// A number, an enum, a vector, a tuple, a tensor, an array of any rank, a list, a Memory, JSON or any other
    /// ordered enumerable, nested in any way. An enumerable is read once. <see cref="RegisterSource"/> adds types.
    /// </param>
    /// <param name="dtype">The dtype to cast to; by default the elements' own.</param>
    /// <param name="nullValue">What stands for a number that is null. By default a null is an error.</param>
    /// <exception cref="RaggedException">The data is uneven. A <see cref="Batch"/> pads such data.</exception>
    /// <exception cref="ArgumentException">Something in the data is null or no number.</exception>
    /// <exception cref="OverflowException">A number is outside the range of an integer dtype.</exception>
    public static Tensor From(object data, DType? dtype = null, Scalar? nullValue = null) =>
        new(Packer.Dense(data, dtype, nullValue));

    /// <inheritdoc cref="From(object, DType?, Scalar?)"/>
    public static Tensor From<T>(T[] data, DType? dtype = null, Scalar? nullValue = null) =>
        From((object)data, dtype, nullValue);

    /// <summary>Copies a span of numbers or of rows.</summary>
    /// <inheritdoc cref="From(object, DType?, Scalar?)" path="/param[@name!='data']|/exception"/>
    public static Tensor From<T>(ReadOnlySpan<T> data, DType? dtype = null, Scalar? nullValue = null) =>
        Elements.Find<T>() is DType own && Packer.TryLine(Node.Of(data, own), dtype ?? own) is not 0 and var handle
            ? new(handle)
            : From(data.ToArray(), dtype, nullValue);

    /// <inheritdoc cref="From{T}(ReadOnlySpan{T}, DType?, Scalar?)"/>
    public static Tensor From<T>(Span<T> data, DType? dtype = null, Scalar? nullValue = null) =>
        From((ReadOnlySpan<T>)data, dtype, nullValue);

    /// <exclude/>
    [Obsolete(ByName.ZeroIsNoDType, error: true), EditorBrowsable(EditorBrowsableState.Never)]
    public static Tensor From<T>(object data, T number)
        where T : INumber<T> => throw new NotSupportedException();

    /// <summary>Pads sequences that differ only in length, as PyTorch's <c>pad_sequence</c> does.</summary>
    /// <param name="sequences">A <see cref="Ragged"/>, a <see cref="Batch"/>, or nested data.</param>
    /// <param name="batchFirst">Whether the sequences lie along axis 0. By default time does.</param>
    /// <param name="paddingValue">What fills the gaps; by default 0.</param>
    /// <param name="paddingSide">Where the sequences are padded.</param>
    public static Tensor PadSequence(
        object sequences, bool batchFirst = false, Scalar paddingValue = default, Side paddingSide = Side.Right) =>
        Call.To(PadRows).WithRows(sequences).With(batchFirst).With(paddingValue)
            .With(paddingSide.ToString().ToLowerInvariant()).ToTensor();

    /// <summary>
    /// Shares a <c>T[]</c> or <c>T[,...]</c>: a write to either shows in both. The array stays pinned until the
    /// tensor and all its views are freed.
    /// </summary>
    /// <param name="array">An array of numbers.</param>
    /// <param name="shape">A shape with as many elements, which may hold one -1; by default the array's own.</param>
    public static Tensor Wrap(Array array, params long[] shape)
    {
        ArgumentNullException.ThrowIfNull(array);
        return new(SharedMemory.Share(array, Given(shape)));
    }

    /// <summary>Shares memory, which stays pinned until the tensor and all its views are freed.</summary>
    /// <param name="memory">The elements.</param>
    /// <param name="shape">A shape with as many elements, which may hold one -1; by default one axis.</param>
    public static Tensor Wrap<T>(Memory<T> memory, params long[] shape)
        where T : unmanaged => new(SharedMemory.Share<T>(memory, Given(shape), readOnly: false));

    /// <summary>Shares memory as a tensor that refuses writes.</summary>
    /// <inheritdoc cref="Wrap{T}(Memory{T}, long[])" path="/param"/>
    public static Tensor Wrap<T>(ReadOnlyMemory<T> memory, params long[] shape)
        where T : unmanaged => new(SharedMemory.Share(memory, Given(shape), readOnly: true));

    /// <inheritdoc cref="Wrap(Array, long[])"/>
    public static Tensor Wrap(Array array, Ints shape) => Wrap(array, shape.Items!);

    /// <inheritdoc cref="Wrap{T}(Memory{T}, long[])"/>
    public static Tensor Wrap<T>(Memory<T> memory, Ints shape)
        where T : unmanaged => Wrap(memory, shape.Items!);

    /// <inheritdoc cref="Wrap{T}(ReadOnlyMemory{T}, long[])"/>
    public static Tensor Wrap<T>(ReadOnlyMemory<T> memory, Ints shape)
        where T : unmanaged => Wrap(memory, shape.Items!);

    /// <summary>Shares native memory, which must stay valid until the tensor and all its views are freed.</summary>
    /// <param name="address">The first element, aligned to its size. The others follow in row-major order.</param>
    /// <param name="dtype">What the bytes are; nothing is cast.</param>
    /// <param name="shape">The size of each axis.</param>
    /// <param name="release">
    /// Runs once, on any thread, when the last view is freed. It must neither throw nor use this library.
    /// </param>
    /// <param name="readOnly">Whether the tensor refuses writes.</param>
    public static Tensor Wrap(nint address, DType dtype, Ints shape, Action? release = null, bool readOnly = false) =>
        new(SharedMemory.Share(new MemoryHandle((void*)address), dtype.Checked(), [.. shape], readOnly, release));

    private static long[]? Given(long[]? shape) => shape is { Length: > 0 } ? shape : null;
}
