/// <summary>Elements and short rows take a way of their own, which must agree with indexing.</summary>
internal static class ItemTests
{
    public static void AWrittenNumberIsCastAsIndexingCastsIt()
    {
        Func<Tensor>[] numbers =
        [
            () => true,
            () => (byte)200,
            () => -3,
            () => 300,
            () => (1L << 53) + 1,
            () => 2.5f,
            () => 0.1,
            () => 1e300,
            () => double.NaN,
            () => ulong.MaxValue,
            () => (Half)1.5,
        ];
        foreach (DType dtype in Enum.GetValues<DType>())
        {
            foreach (Func<Tensor> number in numbers)
            {
                Equal(
                    After(dtype, grid => grid[(TensorIndex)1, (TensorIndex)(-1)] = number()),
                    After(dtype, grid => grid[1, -1] = number()));
            }
        }
    }

    public static void AWrittenRowIsCastAndBroadcastAsIndexingDoesIt()
    {
        Array[] rows =
        [
            new[] { 1.5f, 2f },
            new[] { 0.1, 2 },
            new[] { -1, 300 },
            new[] { 1L << 40, 2 },
            new byte[] { 1, 255 },
            new[] { uint.MaxValue, 2u },
            new sbyte[] { -1, 2 },
            new[] { 7 },
            new[] { 1, 2, 3 },
            Array.Empty<float>(),
        ];
        foreach (DType dtype in Enum.GetValues<DType>())
        {
            foreach (Array row in rows)
            {
                string expected = After(dtype, grid => grid[(TensorIndex)1] = Tensor.From(row));
                Equal(expected, After(dtype, grid => grid[1] = row));
                Equal(expected, After(dtype, grid => grid.Set(row, "{}", 1)));
                Equal(After(dtype, grid => grid[.., 1] = row), After(dtype, grid => grid.T[1] = row));
            }
        }
    }

    public static void BadPlacesAreRefused()
    {
        Tensor grid = Tensor.Zeros(2, 1), fixedGrid = Tensor.Wrap(new ReadOnlyMemory<float>([1, 2]));
        Throws<IndexOutOfRangeException>("", () => grid[2, 0] = 1f);
        Throws<IndexOutOfRangeException>("", () => grid.Set(1f, "{}, {}", 0, -2));
        Throws<IndexOutOfRangeException>("", () => grid[0, 0, 0] = 1f);
        Throws<ShapeException>("needs 2 indices", () => grid.Item<float>(0));
        Throws<ArgumentException>("read-only", () => fixedGrid[0] = 1f);
        grid.Dispose();
        Throws<ObjectDisposedException>("", () => grid[0, 0] = 1f);
    }

    public static void AConvertedArrayIsACopyOfItsScope()
    {
        float[] row = [1, 2];
        Tensor used, unused, target = Tensor.Zeros(1, 2);
        using (Scope.Open())
        {
            (used, unused) = (row, row);
            row[0] = 9;
            target[0] = unused;
            target[0] += used.Mul_(10);
        }
        Holds("[[11, 22]]", target);
        True(used.IsDisposed && unused.IsDisposed);
        Throws<ObjectDisposedException>("", () => target[0] = unused);
    }

    private static string After(DType dtype, Action<Tensor> write)
    {
        Tensor grid = Tensor.Zeros([2, 2], dtype);
        try
        {
            write(grid);
        }
        catch (Exception error) when (error is OverflowException or ArgumentException)
        {
            return $"{error.GetType()} {grid}";
        }
        return grid.IsFloatingPoint ? string.Join(" ", grid.Flatten().ToArray<double[]>()) : grid.ToString();
    }
}
