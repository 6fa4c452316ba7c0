internal static class OperationTests
{
    private static Tensor Grid => Tensor.From(new[,] { { 0, 1, 2, 3 }, { 4, 5, 6, 7 } });

    public static void IndexersRead()
    {
        Holds("7", Grid[^1, -1]);
        Holds("[[1, 2], [5, 6]]", Grid[.., 1..^1]);
        Holds("[[], []]", Grid[.., ^0..]);
        Holds("[6, 7]", Grid[1, ^2..^0]);
        Holds("[[3], [7]]", Grid[TensorIndex.Ellipsis, 3, TensorIndex.None]);
        Holds("[3, 1]", Grid[0, TensorIndex.Slice(3, 0, -2)]);
        Holds("[6, 7]", Grid[Grid > 5]);
        Holds("[3, 4]", Grid[new[] { 0, 1 }, Tensor.From(new long[] { 3, 0 })]);
        Holds("[5]", Grid[new[] { false, true }, 1]);
        Holds("[2, 2]", Grid[0, TensorIndex.From(new List<int> { 2, 2 })]);
        Holds("[[5, 6]]", Grid.Index([^1, TensorIndex.None, 1..3]));
    }

    public static void IndexersWrite()
    {
        Tensor grid = Grid;
        long before = Tensor.LiveCount;
        grid[0, 1..^1] = 9f;
        Equal(before, Tensor.LiveCount);
        grid[1] = new[] { 1.5, 2.5, 3.5, 4.5 };
        grid[grid < 2] = -1;
        grid[.., new[] { 3 }] = grid[.., 1..2];
        grid[1, 2] += 10;
        Holds("[[-1, 9, 9, 9], [-1, 2, 13, 2]]", grid, DType.Int32);
    }

    public static void BadIndicesChangeNothing()
    {
        Tensor grid = Grid;
        Throws<IndexOutOfRangeException>("", () => _ = grid[2]);
        Throws<IndexOutOfRangeException>("^0", () => _ = grid[^0]);
        Throws<IndexOutOfRangeException>("", () => grid[new[] { 0, 5 }] = 9);
        Throws<ShapeException>("", () => grid[0] = new[] { 1, 2 });
        Throws<OverflowException>("", () => grid[0] = long.MaxValue);
        Throws<ArgumentNullException>("value", () => grid[0] = null!);
        True(grid.Equal(Grid));
    }

    public static void IndexStrings()
    {
        Holds("[[2, 3], [6, 7]]", Grid.Get(":, {}:", 2));
        Holds("[[3, 0], [7, 4]]", Grid.Get("*, {}", new[] { 3, 0 }));
        Holds("[[3], [0]]", Grid.Get("0, {}", new int[][] { [3], [0] }));
        Holds("[[0, 1, 2, 3]]", Grid.Get("{}, 0", null));
        Tensor grid = Grid;
        grid.Set(new List<int> { 8, 9 }, "..., {}", 0L);
        grid.Set(-1, "{}", grid.Eq(5));
        Holds("[[8, 1, 2, 3], [9, -1, 6, 7]]", grid);
        Tensor ids = Tensor.Zeros([2], DType.Int64);
        ids.Set(new object[] { (1L << 53) + 1, 2f }, ":");
        Equal([(1L << 53) + 1, 2], ids.ToArray<long[]>());
        ids[..] = new object[] { (1 << 24) + 1, 2f };
        Equal([(1 << 24) + 1, 2], ids.ToArray<long[]>());
        ids[..] = new object[] { -(1L << 53) - 1, 2.5 };
        Equal([-(1L << 53) - 1, 2], ids.ToArray<long[]>());
        Tensor changed = new object[] { (1L << 53) + 1, 2f };
        ids[..] = changed.Fill_(7);
        Equal([7, 7], ids.ToArray<long[]>());
        Throws<ArgumentException>("column", () => grid.Get("0, import os"));
    }

    public static void Operators()
    {
        Tensor x = Tensor.From(new[] { -3, 4 }), y = Tensor.From(new[] { 2, 4 });
        (Tensor Actual, string Expected)[] cases =
        [
            (x + y, "[-1, 8]"),
            (x - y, "[-5, 0]"),
            (x * y, "[-6, 16]"),
            (x / y, "[-1.5, 1]"),
            (x % y, "[1, 0]"),
            (x & y, "[0, 4]"),
            (x | y, "[-1, 4]"),
            (x ^ y, "[-1, 0]"),
            (x << y, "[-12, 64]"),
            (x >> 1, "[-2, 2]"),
            (-x, "[3, -4]"),
            (~x, "[2, -5]"),
            (x < y, "[1, 0]"),
            (x <= y, "[1, 1]"),
            (y > x, "[1, 0]"),
            (x >= y, "[0, 1]"),
            (1 + y, "[3, 5]"),
            (1 - y, "[-1, -3]"),
            (3 * y, "[6, 12]"),
            (1 / y, "[0.5, 0.25]"),
            (7 % y, "[1, 3]"),
            (6 & y, "[2, 4]"),
            (1 | y, "[3, 5]"),
            (6 ^ y, "[4, 2]"),
            ((Tensor)1 << y, "[4, 16]"),
            ((Tensor)64 >> y, "[16, 4]"),
            (2 < y, "[0, 1]"),
            (4 <= y, "[0, 1]"),
            (4 > y, "[1, 0]"),
            (2 >= y, "[1, 0]"),
        ];
        Array.ForEach(cases, pair => Holds(pair.Expected, pair.Actual));
    }

    public static void NumbersPromoteAsInPython()
    {
        Holds("2", Tensor.From(1f) * 2.0, DType.Float32);
        Holds("[1.5]", 0.5 + Tensor.From(new[] { 1 }), DType.Float32);
        Holds("[3]", Tensor.From(new byte[] { 1 }).Add(2L), DType.UInt8);
        Tensor three = 3, four = 4;
        Holds("7", three + four);
        Holds("3", three, DType.Int32);
        three.Dispose();
        Throws<ObjectDisposedException>("", () => _ = three + four);
    }

    public static void NamedResultsDeconstruct()
    {
        var (best, where) = Grid.Max(1);
        Holds("[3, 7]", best);
        Holds("[3, 3]", where, DType.Int64);
        Holds("[[0], [0]]", Grid.Topk(1, largest: false).Indices);
    }

    public static void InPlaceGivesTheSameObject()
    {
        Tensor grid = Grid;
        long before = Tensor.LiveCount;
        True(ReferenceEquals(grid, grid.Add_(1).Mul_(2)));
        Equal(before, Tensor.LiveCount);
        Holds("[2, 4, 6, 8]", grid[0]);
    }

    public static void ZeroIsANumberNotADType() => Holds("[2, 1]", Tensor.Arange(2, 0, -1), DType.Int64);

    public static void OutIsFilled()
    {
        Tensor target = Tensor.Empty([2, 4], DType.Int32);
        Grid.Add(1, @out: target);
        Holds("[5, 6, 7, 8]", target[1]);
    }

    public static void ManyArguments()
    {
        Equal([500, 4], Tensor.Cat(Enumerable.Range(0, 250).Select(_ => Grid)).Shape);
        Equal(30, Tensor.Zeros([.. Enumerable.Repeat(1L, 30)]).Ndim);
        Equal([], Tensor.Ones(1).Reshape().Shape);
    }

    public static void CoreErrorsHaveTheirExceptions()
    {
        Throws<ShapeException>("", () => Grid.Reshape(3));
        Throws<ShapeException>("", () => Tensor.Zeros(1L << 40, 1L << 40));
        Throws<OutOfMemoryException>("", () => Tensor.Zeros(1L << 50));
        Throws<IndexOutOfRangeException>("", () => Grid.Sum(5));
    }

    public static void GeneratorsRepeat()
    {
        Generator generator = new Generator().ManualSeed(5);
        Tensor first = Tensor.Rand([4], generator: generator);
        True(!first.Equal(Tensor.Rand([4], generator: generator)));
        True(first.Equal(Tensor.Rand([4], generator: generator.ManualSeed(5))));
        Equal(5, generator.InitialSeed());
        Tensor state = generator.GetState();
        True(Tensor.Rand([4], generator).Equal(Tensor.Rand([4], generator.SetState(state))));
        long picked = generator.Seed();
        True(picked != 5 && picked == generator.InitialSeed());
        True(Tensor.Rand([4], generator).Equal(Tensor.Rand([4], generator.ManualSeed(picked))));
    }

    public static void PromotionCanBeAsked()
    {
        Equal(DType.Int16, Tensor.PromoteTypes(DType.UInt8, DType.Int8));
        Equal(DType.Float32, Tensor.ResultType(Grid, 0.5));
        True(Tensor.CanCast(DType.Int64, DType.Float16) && !Tensor.CanCast(DType.Float16, DType.Int64));
    }

    public static void DTypesTellTheirLimits()
    {
        var half = new Finfo(DType.Float16);
        Equal((-65504, 65504, 1.0 / 1024, 1.0 / 16384), (half.Min, half.Max, half.Eps, half.Tiny));
        Equal((-128, ulong.MaxValue), (new Iinfo(DType.Int8).Min, new Iinfo(DType.UInt64).Max));
        Throws<ArgumentException>("", () => _ = new Finfo(DType.Int8));
    }

    public static void AFlagThatIsFalseLeavesOneResult() =>
        Holds("[1, 2]", Tensor.From(new[] { 2, 1, 2 }).Unique(returnInverse: false).Single());

    public static void TheThreadCountCanBeSet()
    {
        int usual = Tensor.NumThreads;
        Tensor.NumThreads = usual + 1;
        Equal(usual + 1, Tensor.NumThreads);
        Tensor.NumThreads = usual;
    }
}
