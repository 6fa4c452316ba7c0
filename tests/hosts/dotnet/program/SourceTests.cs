using System.Collections;
using System.Collections.Immutable;

internal static class SourceTests
{
    private const string Grid = "[[1, 2], [3, 4]]";

    public static void EachElementTypeHasItsDType()
    {
        Holds("[[1, 0]]", Tensor.From(new[] { new[] { true, false } }), DType.Bool);
        Holds("[[200]]", Tensor.From(new[] { new byte[] { 200 } }), DType.UInt8);
        Holds("[[-56]]", Tensor.From(new[] { new sbyte[] { -56 } }), DType.Int8);
        Holds("[[-300]]", Tensor.From(new[] { new short[] { -300 } }), DType.Int16);
        Holds("[[65535]]", Tensor.From(new[] { new ushort[] { 65535 } }), DType.UInt16);
        Holds("[[65]]", Tensor.From(new[] { new[] { 'A' } }), DType.UInt16);
        Holds("[[-7]]", Tensor.From(new[] { new[] { -7 } }), DType.Int32);
        Holds("[[4294967295]]", Tensor.From(new[] { new[] { uint.MaxValue } }), DType.UInt32);
        Holds("[[-7]]", Tensor.From(new[] { new[] { -7L } }), DType.Int64);
        Holds("[[7]]", Tensor.From(new[] { new nint[] { 7 } }), DType.Int64);
        Holds("[[1.5]]", Tensor.From(new[] { new[] { (Half)1.5 } }), DType.Float16);
        Holds("[[1.5]]", Tensor.From(new[] { new[] { 1.5f } }), DType.Float32);
        Holds("[[0.1]]", Tensor.From(new[] { new[] { 0.1 } }), DType.Float64);
        Equal(ulong.MaxValue, Tensor.From(new[] { ulong.MaxValue }).Item<ulong>());
    }

    public static void ANumberHasNoAxes() => Holds("2.5", Tensor.From(2.5f), DType.Float32);

    public static void EveryContainerWorksAsRowAndAsRows()
    {
        foreach (Func<int[], object> row in Containers<int>())
        {
            foreach (Func<object[], object> rows in Containers<object>())
            {
                Holds(Grid, Tensor.From(rows([row([1, 2]), row([3, 4])])), DType.Int32);
                Holds(Grid, Tensor.From(rows([row([1, 2]), row([3, 4])]), DType.Float64), DType.Float64);
                Holds("[[1, 0], [3, 4]]", Batch.From(rows([row([1]), row([3, 4])])).Values, DType.Int32);
            }
        }
    }

    public static void RowsThatAreStructs()
    {
        int[] all = [1, 2, 3, 4];
        Holds(Grid, Tensor.From(new[] { all.AsMemory(0, 2), all.AsMemory(2) }));
        Holds(Grid, Tensor.From(new List<ArraySegment<int>> { new(all, 0, 2), new(all, 2, 2) }));
        Holds(Grid, Tensor.From(all.Chunk(2).Select(row => row.ToImmutableArray())));
        Holds("[[[1, 2], [3, 4]]]", Tensor.From(new[,] { { all.AsMemory(0, 2), all.AsMemory(2) } }));
        Holds(Grid, Tensor.From(new int?[,] { { 1, 2 }, { 3, 4 } }), DType.Int32);
        Holds("[[]]", Tensor.From(new ArraySegment<int>[1]), DType.Int32);
    }

    public static void RectangularAndJaggedMix()
    {
        Holds(Grid, Tensor.From(new[,] { { 1, 2 }, { 3, 4 } }));
        Holds($"[{Grid}]", Tensor.From(new[] { new[,] { { 1, 2 }, { 3, 4 } } }));
        Holds("[[[1], [2]], [[3], [4]]]", Tensor.From(new int[,][] { { [1], [2] }, { [3], [4] } }));
        Holds(Grid, Tensor.From(new object[,] { { 1, 2L }, { (byte)3, 4 } }), DType.Int64);
    }

    public static void LowerBoundsAreIgnored()
    {
        var grid = (int[,])Array.CreateInstance(typeof(int), [2, 2], [-5, 10]);
        (grid[-5, 10], grid[-5, 11], grid[-4, 10], grid[-4, 11]) = (1, 2, 3, 4);
        Holds(Grid, Tensor.From(grid));
        Holds(Grid, Tensor.Wrap(grid));
    }

    public static void Spans()
    {
        Span<float> span = stackalloc float[] { 1, 2, 3 };
        Holds("[2, 3]", Tensor.From(span[1..]), DType.Float32);
        Holds("[1, 2, 3]", Tensor.From((ReadOnlySpan<float>)span, DType.Int8), DType.Int8);
        Holds("[]", Tensor.From(span[..0]), DType.Float32);
        Holds(Grid, Tensor.From(new int[][] { [0, 0], [1, 2], [3, 4] }.AsSpan(1)));
    }

    public static void TensorsAreRowsToo()
    {
        Tensor columns = Tensor.From(new[,] { { 1, 3 }, { 2, 4 } });
        Holds(Grid, Tensor.From(new[] { columns[.., 0], columns[.., 1] }), DType.Int32);
        Holds("[[1, 2], [3, 0]]", Batch.From(new[] { columns[.., 0], columns[..1, 1] }).Values);
        Holds("[1, 4]", Tensor.From(new[] { columns[0, 0], columns[1, 1] }));
    }

    public static void MixedElementsPromote()
    {
        Holds("[1, 2.5, 1]", Tensor.From(new object[] { 1, 2.5f, true }), DType.Float32);
        Holds("[[1], [0.1]]", Tensor.From(new Array[] { new[] { 1f }, new[] { 0.1 } }), DType.Float64);
        Holds("[1, 2]", Tensor.From(new object[] { 1UL, 2L }, DType.Int16), DType.Int16);
    }

    public static void AnArrayPosingAsAnotherKeepsItsOwnType() =>
        Holds("[[-1], [4294967295]]",
            Tensor.From(new[] { new[] { -1 }, (int[])(object)new[] { uint.MaxValue } }, DType.Int64));

    public static void EmptyArraysKeepDTypeAndRank()
    {
        (object Data, long[] Shape, DType DType)[] cases =
        [
            (Array.Empty<float[]>(), [0, 0], DType.Float32),
            (new[] { Array.Empty<long[]>() }, [1, 0, 0], DType.Int64),
            (new List<short[,]>(), [0, 0, 0], DType.Int16),
            (new byte[0, 5], [0, 5], DType.UInt8),
            (Enumerable.Empty<Memory<double>>(), [0, 0], DType.Float64),
            (new List<int?>(), [0], DType.Int32),
            (Array.Empty<object>(), [0], DType.Float32),
        ];
        foreach ((object data, long[] shape, DType dtype) in cases)
        {
            Tensor tensor = Tensor.From(data);
            Equal(shape, tensor.Shape);
            Equal(dtype, tensor.DType);
        }
    }

    public static void AnEnumerableIsReadOnce()
    {
        int reads = 0;
        IEnumerable<T> Counted<T>(params T[] items)
        {
            reads++;
            foreach (T item in items)
            {
                yield return item;
            }
        }
        IEnumerable<object> shared = Counted<object>(1, 2.5);
        Holds("[[1, 2.5], [1, 2.5]]", Tensor.From(new[] { shared, shared }));
        Equal(1, reads);
        Holds("[[1, 0], [3, 4]]", Batch.From(Counted(Counted(1), Counted(3, 4))).Values);
        Equal(4, reads);
        Holds("[1, 3, 4]", Ragged.From(Counted(Counted(1), Counted(3, 4))).Values);
        Equal(7, reads);
    }

    public static void AnEnumerableMayCallTheLibrary()
    {
        Tensor source = Tensor.From(new[] { 5, 6, 7 });
        Holds("[7, 5]", source.Get("{}", new[] { 2, 0 }.Select(i => source[i].Item<int>() - 5)));
    }

    public static void EveryRowWidthCopiesAndCasts()
    {
        foreach (int width in Enumerable.Range(1, 70).Concat([511, 512, 513, 9000]))
        {
            byte[][] rows = [.. Enumerable.Range(0, 300)
                .Select(i => Enumerable.Range(i, width).Select(n => (byte)n).ToArray())];
            byte[] flat = [.. rows.SelectMany(row => row)];
            True(Tensor.From(rows).AsSpan<byte>().SequenceEqual(flat));
            True(Tensor.From(rows, DType.Float32).AsSpan<float>().SequenceEqual(Array.ConvertAll(flat, n => (float)n)));
            Tensor padded = Batch.From(rows.Append([]), DType.Int16, padValue: -1).Values;
            True(padded[..^1].Eq(Tensor.From(rows)).All().Item<bool>() && padded[^1].Eq(-1).All().Item<bool>());
            True(Tensor.From(rows).ToArray<byte[][]>().SelectMany(row => row).SequenceEqual(flat));
        }
    }

    public static void PlanesOfAnyKindMix()
    {
        int[][] plane = [[1, 2], [3, 4]];
        object[] planes = [plane, plane, plane.ToList(), new object[] { new long[] { 1, 2 }, plane[1] }, plane];
        Holds($"[{string.Join(", ", Enumerable.Repeat(Grid, 5))}]", Tensor.From(planes, DType.Int32));
        Throws<RaggedException>("data[1] has length 1", () => Tensor.From(new[] { plane, plane[..1] }));
        Throws<RaggedException>("data[1][1] has length 1", () => Tensor.From(new[] { plane, [[1, 2], [3]] }));
        Throws<RaggedException>("is a sequence", () => Tensor.From(new object[] { plane, new[] { plane, plane } }));
    }

    public static void ThirtyTwoAxesFit()
    {
        object data = 1;
        for (int rank = 0; rank < 32; rank++)
        {
            data = new[] { data };
        }
        Equal(32, Tensor.From(data).Ndim);
        Equal(32, Batch.From(data).Values.Ndim);
        Throws<ShapeException>("more than 32 axes", () => Tensor.From(new[] { data }));
    }

    private static Func<T[], object>[] Containers<T>() =>
    [
        items => items,
        items => items.ToList(),
        items => items.Select(item => item),
        items => new Queue<T>(items),
        items => items.ToImmutableArray(),
        items => new ArrayList(items),
        items => items.Prepend(items[0]).ToArray().AsMemory(1),
        items => (ReadOnlyMemory<T>)items,
        items => new ArraySegment<T>([items[0], .. items, items[0]], 1, items.Length),
        items =>
        {
            var shifted = Array.CreateInstance(typeof(T), [items.Length], [3]);
            Array.Copy(items, 0, shifted, 3, items.Length);
            return shifted;
        },
    ];
}
