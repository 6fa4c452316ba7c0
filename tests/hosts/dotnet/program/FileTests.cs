using System.IO;
using System.IO.Compression;

internal static class FileTests
{
    private static readonly Sample[] Samples =
        [new([1], [0.5f], 1, "a"), new([2, 3], [1.5f], 0, "é"), new([], [2f], 1, "")];

    public static void TensorsGoThroughStreamsAndBytes()
    {
        Tensor grid = Tensor.From(new[,] { { 1, 3 }, { 2, 4 } }).T;
        var named = new Dictionary<string, Tensor> { ["grid"] = grid };
        Holds("[[1, 2], [3, 4]]", Tensor.Load(grid.SaveBytes()), DType.Int32);
        Holds(
            "[[1, 2], [3, 4]]", Tensor.Load(grid.To(DType.BFloat16).SaveBytes(FileFormat.Safetensors)), DType.BFloat16);
        Holds("[[1, 2], [3, 4]]", Tensor.LoadAll(Tensor.SaveBytes(named, FileFormat.Npz))["grid"]);

        using var stream = new MemoryStream();
        stream.WriteByte(7);
        grid.Save(stream);
        stream.Position = 1;
        Holds("[[1, 2], [3, 4]]", Tensor.Load(stream));

        // These cannot seek.
        using var zipped = new MemoryStream();
        using (var zip = new GZipStream(zipped, CompressionLevel.Fastest, leaveOpen: true))
        {
            Tensor.Save(named, zip);
        }
        zipped.Position = 0;
        Holds("[[1, 2], [3, 4]]", Tensor.LoadAll(new GZipStream(zipped, CompressionMode.Decompress))["grid"]);
    }

    public static void RowsAndFieldsComeBackAsTheyWere() => InFolder(folder =>
    {
        string path = Path.Join(folder, "data.safetensors");
        int[][] rows = [[1], [], [2, 3]];
        Ragged.From(rows).Save(path);
        Equal(rows, Ragged.Load(path).ToArray<int[][]>());
        True(Ragged.Load(path, mmap: true).Values.IsReadOnly);
        Holds(
            "[[9, 1], [9, 9], [2, 3]]", Batch.Load(Batch.From(rows, padValue: 9, side: Side.Left).SaveBytes()).Values);

        Fields saved = Fields.From(Samples);
        saved.Save(path = Path.Join(folder, "fields.safetensors"));
        foreach (
            Fields loaded in new[] { Fields.Load(path), Fields.Load(path, mmap: true), Fields.Load(saved.SaveBytes()) })
        {
            Equal((saved.ToString(), 3L), (loaded.ToString(), loaded.Count));
            Equal([[1], [2, 3], []], loaded.Batch("Ids").ToArray<int[][]>());
            Equal(["a", "é", ""], loaded.List("Note"));
            Holds("[1, 0, 1]", loaded["Label"]);
        }
    });

    public static void PartsMakeOneCorpusThatIsPaddedWhenChosen() => InFolder(folder =>
    {
        string path = Path.Join(folder, "corpus.safetensors");
        Fields.Save(new[] { Samples[..1], Samples[1..] }.Select(Fields.From), path);
        Fields corpus = Fields.Load(path, mmap: true);
        Holds("[0, 1, 3, 3]", corpus.Ragged("Ids").Offsets);
        Throws<ArgumentException>("pad these fields with a DataCollator", () => _ = corpus["Ids"]);
        Fields batch = new DataCollator().PadValue(9).MaskOf("Mask", "Ids").Collate(corpus.Select(new[] { 1, 0 }));
        Holds("[[2, 3], [1, 9]]", batch["Ids"], DType.Int32);
        Holds("[[1, 1], [1, 0]]", batch["Mask"]);
        Holds("[[1.5], [0.5]]", batch["Scores"]);
        Holds("[0, 1]", batch["Label"]);
        Equal(["é", "a"], batch.List("Note"));
        Throws<ArgumentException>("add the mask Mask after loading", () => Fields.Save([batch], path));

        Ragged.Save([corpus.Ragged("Ids"), corpus.Ragged("Ids")], path = Path.Join(folder, "rows.safetensors"));
        Holds("[1, 2, 0, 1, 2, 0]", Ragged.Load(path).Lengths);
    });

    public static void ASaveThatFailsLeavesTheOldFileAlone() => InFolder(folder =>
    {
        string path = Path.Join(folder, "corpus.safetensors");
        Fields.From(Samples).Save(path);
        Throws<DivideByZeroException>(
            "", () => Fields.Save(new[] { 1, 0 }.Select(n => Fields.From(Samples[..(1 / n)])), path));
        Throws<ArgumentException>(
            "samples[0].When is a System.DateTime", () => Fields.From([new { When = DateTime.Now }]).Save(path));
        Equal([path], Directory.GetFiles(folder));
        Equal(3, Fields.Load(path).Count);
    });

    public static void DataOfAnotherKindNamesItsCall()
    {
        Tensor one = Tensor.Ones(1);
        Throws<ArgumentException>("use Ragged.Load()", () => Tensor.Load(Ragged.From(new int[][] { [1] }).SaveBytes()));
        Throws<ArgumentException>("use Fields.Load()", () => Tensor.LoadAll(Fields.From(Samples).SaveBytes()));
        Throws<ArgumentException>("use Tensor.Load()", () => Fields.Load(one.SaveBytes()));
        Throws<ArgumentException>(
            "b has 2 rows, but a has 1",
            () => Fields.Load(
                Tensor.SaveBytes(new Dictionary<string, Tensor> { ["a"] = one, ["b"] = Tensor.Ones(2) })));
        Throws<ArgumentException>("", () => Tensor.Load(one.SaveBytes().AsSpan(..^1)));
    }

    private static void InFolder(Action<string> work)
    {
        DirectoryInfo folder = Directory.CreateTempSubdirectory();
        try
        {
            using var scope = Scope.Open();
            work(folder.FullName);
        }
        finally
        {
            folder.Delete(recursive: true);
        }
    }

    private sealed record Sample(int[] Ids, float[] Scores, int Label, string Note);
}
