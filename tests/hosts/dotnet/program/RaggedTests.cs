/// <summary>C#'s own spellings on a Ragged. The shared cases and the generated calls have the rules.</summary>
internal static class RaggedTests
{
    private static Ragged Rows => Ragged.From(new int[][] { [3, 1, 2], [7], [5, 6] });

    private static Ragged Documents => Ragged.From(new int[][][] { [[1, 2], [3]], [], [[4, 5, 6]] });

    public static void OperatorsTakeRowsNumbersAndTensorsOnEitherSide()
    {
        Ragged x = Rows;
        Tensor each = Tensor.From(new[,] { { 10 }, { 20 }, { 30 } });
        (Ragged Actual, string Expected)[] cases =
        [
            (x + x, "[[6, 2, 4], [14], [10, 12]]"),
            (x + each, "[[13, 11, 12], [27], [35, 36]]"),
            (each - x, "[[7, 9, 8], [13], [25, 24]]"),
            (x * new[,] { { 0 }, { 1 }, { 2 } }, "[[0, 0, 0], [7], [10, 12]]"),
            (1 - x, "[[-2, 0, -1], [-6], [-4, -5]]"),
            (x / 2, "[[1.5, 0.5, 1], [3.5], [2.5, 3]]"),
            (x * 0.5f, "[[1.5, 0.5, 1], [3.5], [2.5, 3]]"),
            (7 % x, "[[1, 0, 1], [0], [2, 1]]"),
            (x & 1, "[[1, 1, 0], [1], [1, 0]]"),
            (x | 1, "[[3, 1, 3], [7], [5, 7]]"),
            (x ^ x, "[[0, 0, 0], [0], [0, 0]]"),
            (x << 1, "[[6, 2, 4], [14], [10, 12]]"),
            (x >> 1, "[[1, 0, 1], [3], [2, 3]]"),
            (-x, "[[-3, -1, -2], [-7], [-5, -6]]"),
            (~(x > 2), "[[0, 1, 1], [0], [0, 0]]"),
            (2 < x, "[[1, 0, 0], [1], [1, 1]]"),
            (x >= 5, "[[0, 0, 0], [1], [1, 1]]"),
            (x <= 2, "[[0, 1, 1], [0], [0, 0]]"),
            (x == 7, "[[0, 0, 0], [1], [0, 0]]"),
            (x != Rows, "[[0, 0, 0], [0], [0, 0]]"),
            (x - x.Amin(keepdim: true), "[[2, 0, 1], [0], [0, 1]]"),
        ];
        Array.ForEach(cases, pair => Holds(pair.Expected, pair.Actual));
        Equal((DType.Int32, DType.Float32), ((x + 1L).DType, (x * 2.0).DType));
        Ragged? none = null;
        True(none == null && null != x && new HashSet<Ragged> { x, x, Rows }.Count == 2);
    }

    public static void TheTypeOfAnIndexTellsThatOfTheResult()
    {
        Holds("[[1, 2], [7], [5, 6]]", Rows[.., ^2..]);
        Holds("[[6], []]", Rows[new[] { 2, 1 }, 1..]);
        Holds("[[2, 3], [7], [6]]", Rows[.., TensorIndex.Slice(step: -2)]);
        Holds("[[3], [7], [5, 6]]", Rows[Rows > 2]);
        Holds("[[7], [5, 6]]", Rows[1..]);
        Holds("[[5, 6], [3, 1, 2]]", Rows[new[] { -1, 0 }]);
        Holds("[[7]]", Rows[new[] { 1 }]);
        Holds("[2, 7, 6]", Rows[.., ^1]);
        Holds("[3, 7, 5]", Rows[.., 0]);
        Holds("[1, 2]", Rows[0, 1..]);
        Holds("6", Rows[-1, 1L]);
        Holds("[5, 6]", Rows[^1]);
        Ragged points = Ragged.From(new int[][][] { [[1, 2], [3, 4]], [[5, 6]] });
        Holds("[[2, 4], [6]]", points[.., .., 1]);
        Holds("[2, 6]", points[.., 0, 1]);
        Holds("[[30, 10, 20], [70], [50, 60]]", (Tensor.Arange(8) * 10)[Rows]);
        Throws<IndexOutOfRangeException>("row 1", () => _ = Rows[.., 1]);
    }

    public static void IndexersWrite()
    {
        Ragged rows = Rows;
        rows[rows < 2] = 0;
        rows[.., ^1..] = 9.0;
        Holds("[[3, 0, 9], [9], [5, 9]]", rows);
        rows[.., 0] = new[] { 1, 2, 3 };
        rows[0, 1] = 4;
        rows[2] = new[] { 7, 8 };
        rows[.., 1..] *= 2;
        Holds("[[1, 8, 18], [2], [7, 16]]", rows);
        Throws<ShapeException>("row 0", () => rows[.., 1..] = Rows);
        Holds("[[1, 8, 18], [2], [7, 16]]", rows);
        Throws<ArgumentException>("is a number, not rows", () => ((Ragged)1).Exp());
    }

    public static void SeveralUnevenAxesNameTheCallThatFits()
    {
        long before = Tensor.LiveCount;
        using (Scope.Open())
        {
            Equal((2, 1), (Documents.RaggedRank, Rows.RaggedRank));
            Holds("[[3, 3], [], [15]]", Documents.SumRagged(2));
            Holds("[[1, 2], [3]]", Documents.Get("{}", 0));
            Holds("[[1, 2], [3], [4, 5, 6]]", Documents.Inner());
            Holds("[1, 2, 3, 4, 5, 6]", Documents.Values);
            True(new Ragged(Documents.Inner(), Documents.Offsets).Equal(Documents));
            Throws<ArgumentException>("use SumRagged()", () => Documents.Sum(2));
            Throws<ArgumentException>("use Sum()", () => Rows.SumRagged());
            Throws<ArgumentException>("use Get()", () => _ = Documents[0]);
            Throws<ArgumentException>("use GetTensor()", () => Rows.Get(":, 0"));
            Throws<ArgumentException>("use Values", () => Rows.Inner());
        }
        Equal(before, Tensor.LiveCount);
    }

    public static void ALogOfEventsBecomesAVectorForEachUser()
    {
        var log = new[] { (User: 20, Item: 2L), (User: 10, Item: 0L), (User: 20, Item: 1L) };
        var (users, items) = Ragged.GroupBy(log.Select(entry => entry.User), log.Select(entry => entry.Item));
        Tensor table = Tensor.From(new[,] { { 1f }, { 10f }, { 100f } });
        Holds("[10, 20]", users);
        Holds("[[1], [110]]", Functional.EmbeddingBag(items, table, EmbeddingBagMode.Sum));
        Holds("[[9, 0], [9, 2, 1]]", Ragged.Cat([new[,] { { 9L } }, items], 1));
    }

    public static void OffsetsCanBeBorrowedForARuntime()
    {
        Ragged rows = Rows;
        using var offsets = rows.Offsets.Borrow<long>();
        Equal([0, 3, 4, 6], offsets.Memory.ToArray());
        offsets.Memory.Span.Clear();
        rows.Lengths.AsSpan<long>().Clear();
        Holds("[3, 1, 2]", rows.Lengths);
    }
}
