using System.Collections;

namespace CTensor;

public abstract partial class Rows<TSelf> : IEnumerable<Tensor>
{
    /// <summary>
    /// Copies the rows, without their padding, into new arrays: <c>int[][]</c>, <c>float[][,]</c> and so on. The
    /// elements are cast to the array's element type.
    /// </summary>
    /// <exception cref="OverflowException">An element is outside the range of that integer type.</exception>
    /// <exception cref="ShapeException">The array type has other axes than the rows.</exception>
    public TArray ToArray<TArray>()
        where TArray : class => (TArray)(object)Unpacker.UnpackRows(this, typeof(TArray));

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}
