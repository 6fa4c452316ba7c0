namespace CTensor;

// Copies out of a tensor.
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
}
