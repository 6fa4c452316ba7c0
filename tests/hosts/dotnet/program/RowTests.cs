/// <summary>The C# spellings of rows, windows, packs and images. The shared packing cases have their rules.</summary>
internal static class RowTests
{
    private static readonly int[][] Rows = [[1, 2, 3], [], [4], [5, 6]];

    public static void EveryKindOfIndexChoosesRows()
    {
        Choose(Batch.From(Rows, side: Side.Left));
        Choose(Ragged.From(Rows));

        static void Choose<T>(T rows)
            where T : Rows<T>
        {
            Equal((4L, DType.Int32), (rows.Count, rows.DType));
            Holds("[5, 6]", rows[^1]);
            Holds("[4]", rows[2]);
            Holds("[0, 1]", rows[1..^1].Lengths);
            Holds("[2, 3]", rows[new[] { 3, 0 }].Lengths);
            Holds("[6, 11]", rows[rows.Lengths > 1].Sum());
            Throws<ArgumentException>("as an integer", () => _ = rows[(TensorIndex)1]);
            var seen = new List<int[]>();
            foreach (Tensor row in rows)
            {
                seen.Add(row.ToArray<int[]>());
            }
            Equal(Rows, seen.ToArray());
        }
    }

    public static void RowsOfEitherFormAreData()
    {
        foreach (object rows in new object[] { Batch.From(Rows), Ragged.From(Rows), Rows.Select(row => row) })
        {
            Holds("[[1, 2, 3], [5, 6, 4]]", Pack.From(rows, 3).Values);
            Holds("[0, 0, 1, 2, 3]", Ragged.Windows(rows, 2).Source);
            Holds("[0, 3, 3, 4, 6]", Ragged.From(rows, DType.Int8).Offsets);
            Holds("[2, 0, 1, 2]", Batch.From(rows, maxLength: 2, truncate: Side.Left).Lengths);
        }
    }

    public static void RaggedRowsJoin() =>
        Holds("[3, 2]", Ragged.Cat([Ragged.From(Rows)[..1], Batch.From(Rows).ToRagged()[3..]]).Lengths);

    public static void SequencesArePaddedWithTimeFirst() =>
        Holds("[[1, -1], [2, 4]]", Tensor.PadSequence(new int[][] { [1, 2], [4] }, false, -1, Side.Left), DType.Int32);

    public static void SeveralAxesArePadded()
    {
        byte[][,,] images = [new byte[3, 5, 2], new byte[3, 1, 9]];
        Batch batch = Batch.From(images, dim: [-2, -1], multipleOf: 4);
        Equal([2, 3, 8, 12], batch.Values.Shape);
        Holds("[10, 9]", batch.Mask(dtype: DType.Int64).Sum([1, 2]));
        Holds("[[2, 2], [1, 3]]", Batch.From(images, dim: [2, 3], length: [2, 3], truncate: Side.Right).Lengths);
        Throws<ShapeException>("data[1]", () => Batch.From(images, dim: -1, maxLength: 8));
    }

    public static void BucketsRepeatWithTheirGenerator()
    {
        int[] lengths = [.. Enumerable.Range(0, 50).Select(row => row % 7)];
        int[][] Draw(long seed) => Batch.Buckets(lengths, 12, shuffle: true, new Generator().ManualSeed(seed));
        Equal(Draw(1), Draw(1));
        Equal(Enumerable.Range(0, 50), Draw(2).SelectMany(group => group).Order());
        True(!Draw(1).SelectMany(group => group).SequenceEqual(Draw(2).SelectMany(group => group)));
    }

    public static void RanksShareEachEpochOutAndResume()
    {
        int[] lengths = [.. Enumerable.Range(0, 200).Select(row => 1 + (row % 23))];
        Buckets Of(int rank) =>
            Buckets.From(lengths, 64, shuffle: true, maxRows: 5, multipleOf: 8, seed: 3, rank: rank, worldSize: 2);
        var (first, second) = (Of(0), Of(1));
        int[][] mine = [.. first], theirs = [.. second], next = [.. first];
        Equal((first.Count, first.Count), (mine.Length, theirs.Length));
        Equal(Enumerable.Range(0, 200), mine.Concat(theirs).SelectMany(group => group).Order());
        True(mine.All(group => group.Length <= 5));
        True(mine.All(group => group.Length * ((group.Max(row => lengths[row]) + 7) / 8 * 8) <= 64));
        True(!mine.SelectMany(group => group).SequenceEqual(next.SelectMany(group => group)));

        first.SetEpoch(1);
        Equal(next[..3], first.Take(3).ToArray());
        Buckets resumed = Of(0);
        resumed.LoadStateDict(first.StateDict());
        Equal(next[3..], resumed.ToArray());
        Throws<ArgumentException>("", () => Buckets.From(lengths, 128).LoadStateDict(first.StateDict()));
        Throws<ArgumentException>("worldSize", () => Of(2));
    }

    public static void APackKeepsItsRowsApart()
    {
        Pack pack = Pack.From(new int[][] { [1, 2], [3], [4, 5, 6] }, 3, dtype: DType.Int64);
        Holds("[[4, 5, 6], [1, 2, 3]]", pack.Values, DType.Int64);
        Equal((2L, DType.Int64), (pack.Count, pack.DType));
        Holds("[[[1, 0, 0], [1, 1, 0], [0, 0, 1]]]", pack.Mask(causal: true)[1], DType.Bool);
        Holds("[[[[1, 1, 0], [1, 1, 0], [0, 0, 1]]]]", pack[1..].Mask(causal: false, DType.Float32), DType.Float32);
        Holds("[0, 3, 5, 6]", pack.CuSeqlens(), DType.Int32);
        Holds("[[0, 0, 1]]", pack[new[] { 1 }].Segments);
        Holds("[1, 2, 3]", pack[^1]);
    }

    public static void ImagesTakeNamedOptions()
    {
        byte[,,] red = { { { 255, 0, 0 }, { 255, 0, 0 }, { 255, 0, 0 } } };
        Tensor boxed = Tensor.BatchImages(
            [red], 3, fit: ImageFit.Pad, channels: "BGR", padValue: [0, 255, 0], layout: ImageBatchLayout.Nhwc);
        byte[][][] single = [.. Enumerable.Repeat<byte[][]>([.. Enumerable.Repeat<byte[]>([1, 2, 3], 8)], 6)];
        Throws<ShapeException>("one image", () => Tensor.BatchImages(single, 3));
        Throws<ArgumentException>("fit", () => Tensor.BatchImages([red], 3, fit: (ImageFit)7));
        Holds("[[0, 1, 0], [0, 0, 1], [0, 1, 0]]", boxed[0, .., 0].Round().Abs());
    }

    public static void ErrorsSpeakCSharp()
    {
        Throws<ShapeException>("truncate: Side.Right", () => Batch.From(Rows, length: 1));
        Throws<OverflowException>("padValue", () => Batch.From(Rows, DType.UInt8, padValue: -1));
    }
}
