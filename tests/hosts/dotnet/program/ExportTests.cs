internal static class ExportTests
{
    private static Tensor Grid => Tensor.From(new float[,] { { 1, 2, 3 }, { 4, 5, 6 } });

    public static void DescribesItself()
    {
        Tensor turned = Grid.T;
        Equal([3, 2], turned.Shape);
        Equal([1, 3], turned.Strides);
        Equal((2, 6L, 2L, false, false),
            (turned.Ndim, turned.Numel, turned.Size(-1), turned.IsContiguous, turned.IsReadOnly));
        Equal((4, 3L, true), (turned.ElementSize, Grid[1].StorageOffset, turned.IsFloatingPoint));
        Equal(turned.DataPtr + 4, turned[1].DataPtr);
        Throws<IndexOutOfRangeException>("dimension 2", () => turned.Size(2));
        Equal("tensor([1., 2., 3.])", Grid[0].ToString());
    }

    public static void ArraysOfAnyFormFromAnyStrides()
    {
        Equal([[1, 4], [2, 5], [3, 6]], Grid.T.ToArray<float[][]>());
        Equal(new float[,] { { 3, 2, 1 }, { 6, 5, 4 } }, Grid[.., TensorIndex.Slice(step: -1)].ToArray<float[,]>());
        Equal([new float[,] { { 1, 2, 3 } }, new float[,] { { 4, 5, 6 } }], Grid.Unsqueeze(1).ToArray<float[][,]>());
        Equal(new float[,][] { { [1, 2, 3] }, { [4, 5, 6] } }, Grid.Unsqueeze(1).ToArray<float[,][]>());
        Equal([[], []], Grid[.., ..0].ToArray<float[][]>());
        Equal([[1, 1], [4, 4]], Grid[.., ..1].Expand(2, 2).ToArray<int[][]>());
    }

    public static void AnotherElementTypeConverts()
    {
        Equal([[1, 4], [2, 5], [3, 6]], Grid.T.ToArray<long[][]>());
        Equal([true, false], Tensor.From(new[] { 256, 0 }).ToArray<bool[]>());
        Equal([1.5f], Tensor.From(new[] { 1.5 }, DType.BFloat16).ToArray<float[]>());
        Equal(6, Grid.Item<int>(-1, -1));
        Equal((Half)2, Grid[..1, 1..2].Item<Half>());
    }

    public static void ANumberOutOfRangeIsRefusedOnTheWayOut()
    {
        Tensor ids = Tensor.From(new[,] { { 1, 1L << 40 } });
        Throws<OverflowException>("is 1099511627776, which does not fit Int32", () => ids.Item<int>(0, 1));
        Throws<OverflowException>("[0][1]", () => ids.ToArray<int[][]>());
        Throws<OverflowException>("-1", () => Tensor.From(-1).Item<uint>());
        Throws<OverflowException>("NaN", () => Tensor.From(float.NaN).Item<long>());
        Equal([[1, 0]], ids.To(DType.Int32).ToArray<int[][]>());
    }

    public static void BitsAreNeverReinterpreted()
    {
        Throws<ArgumentException>("holds Float32, not Int32", () => Grid.AsSpan<int>());
        Throws<ArgumentException>("holds Float32, not Int32", () => Grid.AsMemory<int>());
        Throws<ArgumentException>("holds BFloat16", () => Grid.To(DType.BFloat16).AsSpan<Half>());
        Throws<ArgumentException>("no dtype holds System.Decimal", () => Grid.Item<decimal>(0, 0));
        Throws<ArgumentException>("no dtype holds System.String", () => Grid.ToArray<string[][]>());
        Throws<ArgumentException>("not an array type", () => Grid.ToArray<List<float>>());
    }

    public static void WrongShapesAreRefused()
    {
        Throws<ShapeException>("has rank 1, but the tensor has shape (2, 3)", () => Grid.ToArray<float[]>());
        Throws<ShapeException>("needs 2 indices", () => Grid.Item<float>());
        Throws<IndexOutOfRangeException>("index 3", () => Grid.Item<float>(0, 3));
        Throws<IndexOutOfRangeException>("index -3", () => Grid.Item<float>(-3, 0));
        Throws<ArgumentException>("not contiguous", () => Grid.T.AsSpan<float>());
        Throws<ShapeException>("at most", () => Tensor.Zeros(1L << 40, 0).ToArray<float[][]>());
        Throws<OutOfMemoryException>("", () => Tensor.Zeros(1 << 30, 1 << 30, 0).ToArray<float[][][]>());
        Throws<OutOfMemoryException>("", () => Tensor.Zeros(1).Expand(1 << 30, 1 << 30).ToArray<float[][]>());
    }

    public static void SpansShare()
    {
        Tensor grid = Grid;
        grid[1].AsSpan<float>()[0] = 9;
        grid.AsMemory<float>().Span[1] = 8;
        Holds("[[1, 8, 3], [9, 5, 6]]", grid);
    }

    public static void WrapSharesAcrossCollections()
    {
        int[] array = [1, 2, 3, 4];
        Tensor whole = Tensor.Wrap(array, 2, 2);
        Tensor column = whole[.., 1];
        whole.Dispose();
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
        column[0] = 7;
        array[3] = 8;
        Equal([1, 7, 3, 8], array);
        Holds("[7, 8]", column);
        Holds("[[3], [8]]", Tensor.Wrap(array.AsMemory(2), 2, 1));
        Holds("[[0, 1]]", Tensor.Wrap(new[,] { { false, true } }), DType.Bool);
        Holds("[]", Tensor.Wrap(Memory<float>.Empty));
    }

    public static void WrapRefusesWhatDoesNotFit()
    {
        Throws<ShapeException>("does not fit 4 elements", () => Tensor.Wrap(new int[4], 5));
        Throws<ShapeException>("does not fit", () => Tensor.Wrap(new int[4], -2, -2));
        Throws<ShapeException>("does not fit", () => Tensor.Wrap(new int[4], (1L << 62) + 1, 4));
        Throws<ArgumentException>("Tensor.From()", () => Tensor.Wrap(new int[1][]));
    }

    public static void ReadOnlyMemoryStaysReadOnly()
    {
        Tensor view = Tensor.Wrap(new ReadOnlyMemory<int>([1, 2, 3]))[1..];
        Throws<ArgumentException>("read-only", () => view[0] = 5);
        Throws<ArgumentException>("read-only", () => view.AsSpan<int>());
        Throws<ArgumentException>("read-only", () => view.AsMemory<int>());
        Equal([2, 3], view.AsReadOnlySpan<int>().ToArray());
        Equal([2, 3], view.AsReadOnlyMemory<int>().ToArray());
    }
}
