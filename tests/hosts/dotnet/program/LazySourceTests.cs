using System.Collections;
using System.Collections.ObjectModel;

/// <summary>Collections that compute their items, and the sources that a program adds.</summary>
internal static class LazySourceTests
{
    private interface IShaped
    {
        float[] Flat { get; }
    }

    public static void AComputedListIsReadOnceAndCopiedAsItComes()
    {
        foreach (Func<IList<int[]>, object> wrap in new Func<IList<int[]>, object>[]
            { list => list, list => new ReadOnlyCollection<int[]>(list), list => new Collection<int[]>(list) })
        {
            var rows = new ComputedRows(3);
            Holds("[[0], [1], [2]]", Tensor.From(wrap(rows)));
            Holds("[0, 1, 2]", Ragged.From(new[] { wrap(rows) }).Values.Flatten());
            Equal(6, rows.Reads);
        }
    }

    public static void OneViewThatIsGivenAgainIsReadAgain()
    {
        int[] buffer = [0];
        var view = new ReadOnlyCollection<int>(buffer);
        Holds("[[1], [2]]", Tensor.From(Enumerable.Range(1, 2).Select(i => (buffer[0] = i) > 0 ? view : null)));
    }

    public static void LazyRowsGiveWhatStoredRowsGive()
    {
        var random = new Random(2);
        for (int round = 0; round < 200; round++)
        {
            using var scope = Scope.Open();
            int even = random.Next(1, 300), width = random.Next(12);
            int[][] rows = [.. Enumerable.Range(0, random.Next(1, 300)).Select(i =>
                Enumerable.Range(i, i < even ? width : random.Next(20)).ToArray())];
            object[] mixed =
                [.. rows.Select((row, i) => i == even ? Array.ConvertAll(row, n => (short)n) : (object)row)];
            DType? dtype = round % 2 == 0 ? null : DType.Int64;
            (Side side, Side cut) = ((Side)random.Next(2), (Side)random.Next(2));
            Batch Pad(object data) => Batch.From(data, dtype, -1, side: side, truncate: cut, maxLength: 9);
            object[] forms =
            [
                rows.Select(row => row),
                rows.Where(_ => true),
                rows.Select(row => row.ToList()),
                rows.Select(row => row.AsMemory()),
                rows.Select(row => Tensor.From(row)),
                mixed.Where(_ => true),
            ];
            foreach (object lazy in forms)
            {
                True(Pad(lazy).Values.Equal(Pad(rows).Values) && Pad(lazy).Lengths.Equal(Pad(rows).Lengths));
                True(Pad(new[] { lazy, lazy }).Values.Equal(Pad(new[] { rows, rows }).Values));
                True(Ragged.From(lazy, dtype).Values.Equal(Ragged.From(rows).Values));
                True(Ragged.From(lazy, dtype).Offsets.Equal(Ragged.From(rows).Offsets));
                True(even < rows.Length || Tensor.From(lazy, dtype).Equal(Tensor.From(rows)));
            }
        }
    }

    public static void FaultsInLazyRowsAreNamed()
    {
        int[]?[] rows = [[1], [2], [3, 400], null];
        IEnumerable<int[]?> Lazy(int count) => rows.Take(count).Select(row => row);
        Throws<RaggedException>("data[2] has length 2, but data[0] has length 1", () => Tensor.From(Lazy(3)));
        Throws<OverflowException>("data[2][1] is 400", () => Batch.From(Lazy(3), DType.Int8));
        Throws<OverflowException>("data[2][1] is 400", () => Ragged.From(Lazy(3), DType.Int8));
        Throws<ArgumentException>("data[3] is null", () => Batch.From(Lazy(4)));
        Holds("[1, 1, 2, 0]", Batch.From(Lazy(4), nullValue: 0).Lengths);
        Holds("[[-1], [4294967295]]",
            Tensor.From(new[] { new[] { -1 }, (int[])(object)new[] { uint.MaxValue } }.Select(r => r), DType.Int64));
    }

    public static void OneHugeLazyRowAmongManyFits()
    {
        byte[] small = [1];
        Equal((1 << 26) + (1 << 20) - 1, Ragged.From(
            Enumerable.Range(0, 1 << 20).Select(i => i == 0 ? new byte[1 << 26] : small)).Values.Numel);
    }

    public static void ARegisteredSourceServesWhereverDataIsTaken()
    {
        Throws<ArgumentException>("Tensor.RegisterSource<Plane>()", () => Tensor.From(new Plane([1, 2, 3, 4])));
        Throws<ArgumentException>("data[0] is a", () => Batch.From(new[] { new Plane([1, 2, 3, 4]) }));
        float[,] buffer = new float[2, 2];
        Tensor.RegisterSource<IShaped>(plane =>
        {
            Buffer.BlockCopy(plane.Flat, 0, buffer, 0, 16);
            return buffer;
        });
        Plane[] planes = [new([1, 2, 3, 4]), new([5, 6, 7, 8])];
        Holds("[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]", Tensor.From(planes), DType.Float32);
        Holds("[2, 2]", Batch.From(planes.Select(plane => plane)).Lengths);
        Holds("[[1, 2], [3, 4], [5, 6], [7, 8]]", Tensor.Cat(planes));
        Equal([0], Tensor.From(Array.Empty<Plane>()).Shape);

        Tensor.RegisterSource<Plane>(plane => Tensor.Wrap(plane.Flat, 4, 1));
        Equal([2, 4, 1], Tensor.From(planes).Shape);
    }

    public static void ARegisteredSourceMayFailOrLoop()
    {
        Tensor.RegisterSource<Loop>(loop => loop.Step == 0 ? loop : loop.Step == 1 ? null : 1 / (loop.Step - 2));
        Throws<ShapeException>("contains itself", () => Tensor.From(new Loop(0)));
        Holds("[9, 1]", Tensor.From(new Loop[] { new(1), new(3) }, nullValue: 9));
        Throws<DivideByZeroException>("", () => Tensor.From(new Loop(2)));
        Throws<ArgumentException>("read as it is", () => Tensor.RegisterSource<float[]>(row => row));
    }

    private readonly record struct Loop(int Step);

    private sealed record Plane(float[] Flat) : IShaped, IEnumerable<float>
    {
        public ReadOnlySpan<int> Dimensions => [2, 2];

        public IEnumerator<float> GetEnumerator() => Flat.AsEnumerable().GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }

    /// <summary>Writes each row's number into one buffer.</summary>
    private sealed class ComputedRows(int count) : List<int[]>(new int[count][]), IList<int[]>
    {
        private readonly int[] buffer = [0];

        public int Reads { get; private set; }

        IEnumerator<int[]> IEnumerable<int[]>.GetEnumerator()
        {
            for (buffer[0] = 0; buffer[0] < Count; buffer[0]++)
            {
                Reads++;
                yield return buffer;
            }
        }
    }
}
