using System.IO;

internal static class BatchTests
{
    private static readonly int[][] Rows = [[1], [2, 3, 4], []];

    public static void PadsAndMasks()
    {
        Batch batch = Batch.From(Rows, padValue: -1);
        var (values, lengths) = batch;
        Holds("[[1, -1, -1], [2, 3, 4], [-1, -1, -1]]", values, DType.Int32);
        Holds("[1, 3, 0]", lengths, DType.Int64);
        Holds("[[1, 0, 0], [1, 1, 1], [0, 0, 0]]", batch.Mask(), DType.Bool);
        Equal(Rows, Array.ConvertAll(batch.Unpad(), row => row.ToArray<int[]>()));
    }

    public static void Options()
    {
        Holds("[[0, 0, 0, 1], [0, 2, 3, 4], [0, 0, 0, 0]]", Batch.From(Rows, multipleOf: 2, side: Side.Left).Values);
        Holds("[[1, 0], [2, 3], [0, 0]]", Batch.From(Rows, length: 2, truncate: Side.Right).Values);
        Batch cut = Batch.From(Rows, DType.Float16, length: 2, truncate: Side.Left);
        Holds("[[1, 0], [3, 4], [0, 0]]", cut.Values, DType.Float16);
        Holds("[1, 2, 0]", cut.Lengths);
        Holds("[[2], [4]]", Batch.From(new[,] { { 1, 2 }, { 3, 4 } }, length: 1, truncate: Side.Left).Values);
    }

    /// <summary>An array takes a shorter way than a list, and a small batch another than a large one.</summary>
    public static void ArraysAndListsGiveOneBatchAtEverySize()
    {
        var random = new Random(0);
        for (int round = 0; round < 200; round++)
        {
            long[][] rows = [.. Enumerable.Range(0, random.Next(1, round % 2 == 0 ? 9 : 900))
                .Select(_ => random.GetItems<long>([1, 2, 3], random.Next(40)))];
            (int pad, int most, int multiple) = (random.Next(-1, 2), 4 * random.Next(12), 1 << random.Next(3));
            (Side side, Side cut) = ((Side)random.Next(2), (Side)random.Next(2));
            Batch Pad(object data) =>
                Batch.From(data, padValue: pad, maxLength: most, multipleOf: multiple, side: side, truncate: cut);
            (Batch direct, Batch walked) = (Pad(rows), Pad(rows.ToList()));
            True(direct.Mask().Equal(walked.Mask()));
            True(direct.Values.Equal(walked.Values) && direct.Lengths.Equal(walked.Lengths));
        }
    }

    public static void AnArrayOfUnlikeRowsIsReadAsAListIs()
    {
        Holds("[[1, 0], [3, 2]]", Batch.From(new object[] { new[] { 1 }, new[] { 3L, 2 } }).Values, DType.Int64);
        Holds("[[1], [0]]", Batch.From(new[] { new[] { 1 }, null }, nullValue: 5).Values);
        Holds("[[1, 0], [3, 2]]", Batch.From(new List<int>[] { [1], [3, 2] }).Values, DType.Int32);
        Throws<ShapeException>("data[1] has length 3", () => Batch.From(Rows, length: 1));
    }

    /// <summary>Rows that are copied, cast together, cast one by one, or hold more axes.</summary>
    public static void EveryGapIsFilledWhateverItHeld()
    {
        foreach (DType dtype in new[] { DType.Int8, DType.Float16, DType.Int32, DType.Float64 })
        {
            foreach ((int width, int pad, Side side) in
                from width in new[] { 4, 300 }
                from pad in new[] { 0, -3 }
                from side in Enum.GetValues<Side>()
                select (width, pad, side))
            {
                IEnumerable<int> Gap(int[] row) => Enumerable.Repeat(pad, width - row.Length);
                int[][] expected =
                    [.. Rows.Select(
                        row => (side == Side.Left ? Gap(row).Concat(row) : row.Concat(Gap(row))).ToArray())];
                Tensor lines = Tensor.Full([3, width], 9, dtype), pairs = Tensor.Full([3, width, 2], 9, dtype);
                Batch.From(Rows, padValue: pad, side: side, @out: lines);
                Batch.From(Rows.Select(row => row.Select(x => new[] { x, x })), padValue: pad, side: side, @out: pairs);
                Equal(expected, lines.ToArray<int[][]>());
                True(pairs.Equal(lines.Unsqueeze(2).Expand(3, width, 2)));
            }
        }
    }

    public static void BadOptions()
    {
        Throws<ShapeException>("", () => Batch.From(Rows, length: 2));
        Throws<ArgumentException>("multipleOf", () => Batch.From(Rows, multipleOf: 0));
        Throws<ArgumentException>("side", () => Batch.From(Rows, side: (Side)9));
        Throws<ShapeException>("", () => Batch.From(3));
    }

    public static void APadValueIsNotRounded() =>
        Equal(long.MaxValue - 1, Batch.From(Rows, DType.Int64, long.MaxValue - 1).Values.Item<long>(2, 0));

    public static void EveryUnevenAxisIsPadded()
    {
        Batch batch = Batch.From(new int[][][] { [[1], [2, 3]], [[4]] }, side: Side.Left);
        Holds("[[[1, 0], [2, 3]], [[0, 0], [4, 0]]]", batch.Values);
        Holds("[[[1, 0], [1, 1]], [[0, 0], [1, 0]]]", batch.Mask(3));
        Holds("[[[1, 2], [0, 0]], [[3, 0], [4, 0]]]",
            Batch.From(new[] { new[,] { { 1, 2 } }, new[,] { { 3 }, { 4 } } }).Values);
    }

    public static void OutFixesShapeAndDType()
    {
        Tensor target = Tensor.Ones(3, 4);
        Batch.From(Rows, @out: target);
        Holds("[[1, 0, 0, 0], [2, 3, 4, 0], [0, 0, 0, 0]]", target, DType.Float32);
        Tensor roomy = Tensor.Ones(1, 2, 2);
        Batch.From(new[, ,] { { { 5 } } }, @out: roomy);
        Holds("[[[5, 0], [0, 0]]]", roomy);
        Holds("[[[0, 0], [0, 0]]]", Batch.From(new[] { Array.Empty<object>() }, @out: roomy).Values);
    }

    public static void RowsMayLieInAnArrayThatOutWraps()
    {
        int[] all = [1, 2, 3, 4];
        Batch.From(new[] { all.AsMemory(2), all.AsMemory(0, 1) }, @out: Tensor.Wrap(all, 2, 2));
        Equal([3, 4, 1, 0], all);
    }

    public static void NullsKeepTheDeclaredType()
    {
        Holds("[[1, -1], [0, 0]]", Batch.From(new short?[]?[] { [1, null], null }, nullValue: -1).Values, DType.Int16);
        Holds("[0.5]", Tensor.From(new float?[1], nullValue: 0.5), DType.Float32);
        Equal([2, 0, 0], Batch.From(new byte[2][][], nullValue: 0).Values.Shape);
        Throws<OverflowException>("nullValue -1 does not fit UInt8", () => Tensor.From(new byte?[1], nullValue: -1));
    }

    public static void BatchesAndRaggedRowsPrint()
    {
        (Batch batch, Ragged ragged) = (Batch.From(Rows), Ragged.From(Rows));
        Equal("Batch(shape=(3, 3), dtype=ctensor.int32, lengths=tensor([1, 3, 0]), padding=56%)", batch.ToString());
        Equal(
            "Ragged(shape=(3, *), dtype=ctensor.int32, offsets=tensor([0, 1, 4, 4]), padding_as_batch=56%)",
            ragged.ToString());
        batch.Dispose();
        ragged.Dispose();
        Equal("Batch(disposed) Ragged(disposed)", $"{batch} {ragged}");
    }

    public static void NoRows() => Equal([0, 0], Batch.From(Array.Empty<int[]>()).Values.Shape);

    public static void RaggedHasNoPadding()
    {
        Ragged ragged = Ragged.From(Rows, DType.Int64);
        Holds("[1, 2, 3, 4]", ragged.Values, DType.Int64);
        Holds("[0, 1, 4, 4]", ragged.Offsets, DType.Int64);
        Holds("[1, 3, 0]", ragged.Lengths);
        Holds("[[9, 1], [3, 4], [9, 9]]", ragged.ToBatch(9, 2, side: Side.Left, truncate: Side.Left).Values);
        Holds("[1, 3, 0]", new Ragged(ragged.Values, ragged.Offsets).Lengths);
    }

    public static void RowsGoBackToArraysWithoutTheirPadding()
    {
        int[][] rows = [[1], [], [2, 300]];
        Batch left = Batch.From(rows, padValue: -1, side: Side.Left, length: 4);
        Equal(rows, Batch.From(rows).ToArray<int[][]>());
        Equal(rows, left.ToArray<int[][]>());
        Equal(rows, Ragged.From(rows).ToArray<int[][]>());
        Equal(rows[1..], Ragged.From(rows)[1..].ToArray<int[][]>());
        Equal([[1], [], [2, 300]], left.ToArray<ushort[][]>());
        Equal([[1], []], Ragged.From(rows)[..2].ToArray<byte[][]>());
        Equal([[2, 300], [], [1]], left[TensorIndex.Slice(step: -1)].ToArray<int[][]>());
        Equal([1, 0, 2], left.Select(row => row.Numel));
        Throws<OverflowException>("300", () => left.ToArray<byte[][]>());
        Throws<ShapeException>("rows of 2 axes", () => left.ToArray<int[,]>());

        float[][][] items = [[[1, 2]], [[3, 4], [5, 6]]];
        Equal(items, Batch.From(items, side: Side.Left).ToArray<float[][][]>());
        Equal(5, Ragged.From(items).ToArray<float[][,]>()[1][1, 0]);
    }

    public static void ItemShapeFixesTheLaterAxes()
    {
        int[][][] rows = [[], [[1, 2]], [[3]]];
        const string Message = "data[2][0] has length 1, but itemShape is (2)";
        Throws<ShapeException>(Message, () => Batch.From(rows, itemShape: 2));
        Throws<ShapeException>(Message, () => Ragged.From(rows, itemShape: 2));
        Equal([2, 1, 2], Batch.From(rows[..2], itemShape: 2).Values.Shape);
        Equal([1, 0, 3, 4], Batch.From(rows[..1], itemShape: [3, 4]).Values.Shape);
        Equal([0, 384], Ragged.From(new List<object>(), itemShape: 384).Values.Shape);
        Throws<ShapeException>("data[0][0] is a number", () => Batch.From(rows[1], itemShape: 2));
        Throws<ShapeException>("data[1][0] is a sequence", () => Batch.From(rows, itemShape: []));
        Throws<ShapeException>("negative", () => Batch.From(rows, itemShape: -1));
        Throws<ShapeException>("itemShape is (3)", () => Batch.From(Ragged.From(rows[..2]), itemShape: 3));
        Throws<ShapeException>("itemShape is (3)", () => Batch.From(Tensor.Ones(1, 1, 2), itemShape: 3));
        Throws<ArgumentException>("dim cannot", () => Batch.From(rows[..2], dim: -1, itemShape: 2));
        Throws<ArgumentException>(
            "data[0][1] is null", () => Batch.From(new[] { new[] { rows[1][0], null } }, nullValue: 0, itemShape: 2));
    }

    public static void RaggedTakesSeveralUnevenAxes()
    {
        int[][][] documents = [[[1, 2], [3]], [], [[], [4, 5, 300]]];
        object[] forms =
            [documents, documents.Select(document => document.Select(sentence => sentence)), Batch.From(documents)];
        foreach (object form in forms)
        {
            Equal(documents, Ragged.From(form).ToArray<int[][][]>());
            Equal(documents[2..], Ragged.From(form, DType.Int16)[2..].ToArray<int[][][]>());
            Holds("[0, 2, 2, 4]", Ragged.From(form).Offsets);
        }
        Equal(documents, Batch.From(documents).ToArray<int[][][]>());
        True(Ragged.From(documents).ToBatch().Values.Equal(Batch.From(documents).Values));
        Throws<OverflowException>("data[2][1][2] is 300", () => Ragged.From(documents, DType.Int8));
        Throws<ShapeException>("several uneven axes", () => Ragged.From(documents).ToArray<int[][]>());

        // An even axis above an uneven one counts as uneven, and the axes below the last stay features.
        float[][][][] frames = [[[[1, 2]], [[3, 4], [5, 6]]], [[], [[7, 8]]]];
        Equal(frames, Ragged.From(frames).ToArray<float[][][][]>());
        Equal(
            [[[[1], []]], [[[2, 3]]]], Ragged.From(new int[][][][] { [[[1], []]], [[[2, 3]]] }).ToArray<int[][][][]>());
        Equal([[], [[], [9, 1]]],
            Ragged.From(new int?[]?[]?[] { null, [null, [null, 1]] }, nullValue: 9).ToArray<int[][][]>());
    }

    public static void RaggedKeepsInnerAxes()
    {
        Holds("[[1, 2], [3, 4], [5, 6]]", Ragged.From(new int[][][] { [], [[1, 2]], [[3, 4], [5, 6]] }).Values);
        Throws<ShapeException>("rows", () => Ragged.From(new[] { 1, 2 }));
    }

    public static void FilesRoundTrip()
    {
        string folder = Directory.CreateTempSubdirectory("ctensor é ").FullName;
        string one = Path.Combine(folder, "one.npy"), many = Path.Combine(folder, "many.safetensors");
        Tensor grid = Tensor.From(new[,] { { 1, 2 }, { 3, 4 } });
        grid.T.Save(one);
        Holds("[[1, 3], [2, 4]]", Tensor.Load(one), DType.Int32);
        Tensor.Save(new Dictionary<string, Tensor> { ["größe"] = grid, ["b"] = 1.5f }, many);
        Dictionary<string, Tensor> loaded = Tensor.LoadAll(many);
        Holds("[[1, 2], [3, 4]]", loaded["größe"]);
        Holds("1.5", loaded["b"], DType.Float32);
        string zipped = Path.Combine(folder, "many.npz");
        Tensor.Save(loaded, zipped);
        Holds("[[1, 2], [3, 4]]", Tensor.LoadAll(zipped)["größe"]);

        Throws<ArgumentException>("LoadAll", () => Tensor.Load(many));
        Throws<ArgumentException>("Load()", () => Tensor.LoadAll(one));
        File.WriteAllBytes(one, File.ReadAllBytes(one)[..^3]);
        Throws<ArgumentException>("one.npy", () => Tensor.Load(one));
        Directory.Delete(folder, recursive: true);
        Throws<IOException>("one.npy", () => Tensor.Load(one));
    }
}
