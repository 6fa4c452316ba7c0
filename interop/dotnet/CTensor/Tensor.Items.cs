namespace CTensor;

// Single elements.
public sealed unsafe partial class Tensor
{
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
}
