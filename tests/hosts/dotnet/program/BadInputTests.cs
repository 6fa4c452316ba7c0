internal static class BadInputTests
{
    public static void UnevenRowsAreNamedEvenIfTheTotalFits()
    {
        int[][] rows = [[1, 2], [3], [4, 5, 6]];
        Throws<RaggedException>(
            "data[1] has length 1, but data[0] has length 2; use Batch.From() to pad", () => Tensor.From(rows));
        Throws<RaggedException>(
            "data[1] has length 2, but data[0] has length 0", () => Tensor.From(new int[][] { [], [2, 3] }));
        Throws<RaggedException>(
            "data[1][0] has length 2, but data[0][0] has length 1",
            () => Tensor.From(new[] { new int[2, 1], new int[2, 2] }));
        Throws<RaggedException>(
            "data[1][0] has length 0", () => Tensor.From(new int[,][] { { [1], [2] }, { [], [4] } }));
    }

    public static void AHugeFirstRowIsUnevenNotOutOfMemory()
    {
        byte[][] rows = [new byte[1 << 26], .. Enumerable.Repeat(new byte[1], 1 << 20)];
        Throws<RaggedException>("data[1] has length 1", () => Tensor.From(rows));
    }

    public static void NumbersAndSequencesDoNotMix()
    {
        Throws<RaggedException>(
            "data[1] is a number, but data[0] is a sequence", () => Tensor.From(new object[] { new[] { 1 }, 2 }));
        Throws<RaggedException>(
            "data[1] is a sequence, but data[0] is a number", () => Batch.From(new object[] { 2, new[] { 1 } }));
    }

    public static void NullIsNamed()
    {
        Throws<ArgumentException>("data is null", () => Tensor.From(null!));
        Throws<ArgumentException>("data is null", () => Tensor.From((float[])null!));
        Throws<ArgumentException>("data[1] is null", () => Tensor.From(new float[]?[] { [1], null }));
        Throws<ArgumentException>("data[0][1] is null", () => Batch.From(new[] { new List<float?> { 1, null } }));
        Throws<ArgumentException>("data[0] is null", () => Ragged.From(new float[1][]));
        Throws<ArgumentNullException>("other", () => Tensor.Ones(1).Add(null!));
        Throws<ArgumentException>("item 1", () => Tensor.Cat([Tensor.Ones(1), null!]));
    }

    public static void WhatIsNoNumberIsNamed()
    {
        Throws<ArgumentException>("data[0] is a System.String", () => Tensor.From(new[] { "12" }));
        Throws<ArgumentException>("data[0] is a System.DateTime", () => Tensor.From(new DateTime[1]));
        Throws<ArgumentException>("data[1] is a System.Object", () => Tensor.From(new object[] { 1, new() }));
        Throws<ArgumentException>("is not a dtype", () => Tensor.From(new[] { 1 }, (DType)99));
    }

    public static void ANumberOutOfRangeIsNamedOnEveryPath()
    {
        foreach (int width in new[] { 3, 3000 })
        {
            long[][] rows = [.. Enumerable.Range(0, 900).Select(_ => new long[width])];
            rows[777][^1] = -1;
            string message = $"data[777][{width - 1}] is -1, which does not fit UInt8";
            Throws<OverflowException>(message, () => Tensor.From(rows, DType.UInt8));
            Throws<OverflowException>(message, () => Batch.From(rows.Append([]), DType.UInt8, side: Side.Left));
            Throws<OverflowException>(message, () => Ragged.From(rows, DType.UInt8));
            Throws<OverflowException>($"data[{width - 1}] is -1", () => Tensor.From(rows[777].AsSpan(), DType.UInt8));
        }
        Throws<OverflowException>("data is 300", () => Tensor.From(300, DType.Int8));
    }

    public static void DataThatContainsItself()
    {
        var loop = new List<object>();
        loop.AddRange([loop, loop, loop]);
        Throws<ShapeException>("contains itself", () => Tensor.From(loop));
        Throws<ShapeException>("contains itself", () => Batch.From(loop));
        Throws<ShapeException>("contains itself", () => Tensor.From(Endless()));
        Throws<ShapeException>("contains itself", () => Tensor.From(new Tree()));

        static IEnumerable<object> Endless()
        {
            yield return Endless();
        }
    }

    // Each of these would take years to walk, so the test's time limit is its check of speed.
    public static void SharedRowsThatMultiplyAreRefusedQuickly()
    {
        Throws<OutOfMemoryException>("", () => Tensor.From(Multiplied(new float[1000], 4)));
        Throws<OutOfMemoryException>("", () => Batch.From(Multiplied(new float[1000], 4)));
        Throws<OutOfMemoryException>("", () => Ragged.From(Multiplied(new float[1000], 4)));
        Throws<ShapeException>("", () => Tensor.From(Multiplied(new float[1000], 8)));
        Throws<ShapeException>("", () => Batch.From(Multiplied(new float[1000], 8)));
        Equal([1000, 1000, 1000, 1000, 1000, 0], Tensor.From(Multiplied(Array.Empty<float>(), 5)).Shape);
        Equal([1000, 1000, 1000, 1000, 1000, 0], Batch.From(Multiplied(Array.Empty<float>(), 5)).Values.Shape);
        Equal([1000_000, 1000, 1000, 1000, 0], Ragged.From(Multiplied(Array.Empty<float>(), 5)).Values.Shape);
    }

    public static void OneHugeRowThatWouldPadPastMemoryIsNamed()
    {
        byte[][] rows = [.. Enumerable.Repeat(new byte[1], 1 << 20)];
        rows[777] = new byte[1 << 26];
        Throws<OutOfMemoryException>("777", () => Batch.From(rows));
        Equal([1 << 20, 2], Batch.From(rows, length: 2, truncate: Side.Right).Values.Shape);
    }

    public static void AFailingEnumerableKeepsItsException()
    {
        Throws<DivideByZeroException>("", () => Tensor.From(new[] { 1, 0 }.Select(n => new[] { 1 / n })));
        var list = new List<int> { 1, 2 };
        Throws<InvalidOperationException>("modified", () => Tensor.From(list.Select(n =>
        {
            list.Add(n);
            return n;
        }).Where(_ => true)));
    }

    public static void DataThatChangesBetweenPasses()
    {
        foreach (Action<object> pack in (Action<object>[])[rows => Batch.From(rows), rows => Tensor.From(rows)])
        {
            var first = new List<object> { 1, 2.5 };
            IEnumerable<int> Saboteur()
            {
                first.AddRange(Enumerable.Repeat<object>(7, 100_000));
                yield return 1;
                yield return 2;
            }
            Throws<InvalidOperationException>("changed while", () => pack(new object[] { first, Saboteur() }));
        }
    }

    public static void RowsSwappedByAnotherThreadGiveAResultOrAnException()
    {
        object?[] choices =
            [new float[] { 1, 1 }, Enumerable.Repeat(1f, 5000).ToArray(), null, new double[] { 1, 1 }, 1f];
        object?[] rows = [.. Enumerable.Repeat(choices[0], 50)];
        int running = 1, packed = 0;
        OnThreads(2, thread =>
        {
            for (int turn = 0; thread == 0 && Volatile.Read(ref running) == 1; turn++)
            {
                Volatile.Write(ref rows[25], choices[turn % 2 * (turn % choices.Length)]);
            }
            try
            {
                for (int turn = 0; thread == 1 && (turn < 6000 || (packed == 0 && turn < 600_000)); turn++)
                {
                    packed += PackOrFail(rows, turn % 3) ? 1 : 0;
                }
            }
            finally
            {
                Volatile.Write(ref running, 0);
            }
        });
        True(packed > 0);
    }

    private static bool PackOrFail(object rows, int way)
    {
        using var scope = Scope.Open();
        try
        {
            Tensor values = way == 0 ? Tensor.From(rows) : way == 1 ? Ragged.From(rows).Values
                : Batch.From(rows, padValue: 1).Values;
            True(values.Eq(1).All().Item<bool>());
            return true;
        }
        catch (Exception error)
            when (error is ArgumentException or InvalidOperationException && error.Message.StartsWith("data"))
        {
            return false;
        }
    }

    /// <summary>Two distinct copies alternate on each level, so that no two neighbours are the same object.</summary>
    private static object Multiplied(Array row, int levels)
    {
        object[] pair = [row, row.Clone()];
        for (int level = 0; level < levels; level++)
        {
            object[] items = [.. Enumerable.Range(0, 1000).Select(i => pair[i % 2])];
            pair = [items, items.Clone()];
        }
        return pair[0];
    }

    private sealed class Tree : List<Tree>;
}
