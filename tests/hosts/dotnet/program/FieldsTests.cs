using System.Collections.Immutable;
using System.Data;
using System.Dynamic;
using System.Numerics;
using System.Text.Json;
using System.Text.Json.Nodes;

internal static class FieldsTests
{
    private static readonly Step[] Steps = [new([1, 2], 0, false, "a"), new([3, 4], 1, true, "b")];

    private static readonly Text[] Texts = [new([5], [5]), new([5, 6], [5, 6])];

    private interface IScored
    {
        float Score { get; }
    }

    public static void EveryKindOfSampleGivesTheSameFields()
    {
        var table = new DataTable
        {
            Columns = { { "State", typeof(float[]) }, { "Action", typeof(int) }, { "Done", typeof(bool) }, "Note" },
        };
        Array.ForEach(Steps, s => table.Rows.Add(s.State, s.Action, s.Done, s.Note));
        Fields[] all =
        [
            Fields.From(Steps),
            Fields.From(Steps.ToList()),
            Fields.From(Steps.Where(_ => true)),
            Fields.From(Steps.Cast<object>()),
            Fields.From(Steps.Select(s => new { s.State, s.Action, s.Done, s.Note })),
            Fields.From(Steps.Select(
                s => new PlainStep { State = [.. s.State], Action = s.Action, Done = s.Done, Note = s.Note })),
            Fields.From(Steps.Select(s => new StructStep(s.State, s.Action, s.Done, s.Note)).ToArray()),
            Fields.From(Steps.Select(s => new Dictionary<string, object>
            { ["State"] = s.State, ["Action"] = s.Action, ["Done"] = s.Done, ["Note"] = s.Note })),
            Fields.From(Steps.Select(s =>
            {
                dynamic bag = new ExpandoObject();
                (bag.State, bag.Action, bag.Done, bag.Note) = (s.State, s.Action, s.Done, s.Note);
                return (ExpandoObject)bag;
            })),
            Fields.From(table),
            Fields.From(table.AsEnumerable()),
            Fields.From(table.CreateDataReader().Cast<IDataRecord>()),
            Fields.From(new Dictionary<string, object>
            {
                ["State"] = Tensor.From(Steps.Select(s => s.State)),
                ["Action"] = new[] { 0, 1 },
                ["Done"] = Steps.Select(s => s.Done),
                ["Note"] = new[] { "a", "b" },
            }),
        ];
        foreach (Fields fields in all)
        {
            Equal(["State", "Action", "Done", "Note"], fields.Names);
            Holds("[[1, 2], [3, 4]]", fields["State"], DType.Float32);
            Holds("[0, 1]", fields["Action"], DType.Int32);
            Holds("[0, 1]", fields["Done"], DType.Bool);
            Equal(["a", "b"], fields.List("Note"));
            Equal(2, fields.Count);
            Holds("[2, 2]", fields.Batch("State").Lengths);
            Equal(fields["State"].DataPtr, fields.Batch("State").Values.DataPtr);
        }
    }

    public static void JsonObjectsAreSamples()
    {
        const string Lines = """[{"ids": [1], "meta": {"note": "a"}}, {"meta": {"note": null}, "ids": [2, 3]}]""";
        using JsonDocument document = JsonDocument.Parse(Lines);
        foreach (Fields fields in
            new[] { Fields.From(document.RootElement.EnumerateArray()), Fields.From(JsonNode.Parse(Lines)!.AsArray()) })
        {
            Holds("[[1, 0], [2, 3]]", fields["ids"], DType.Int64);
            True(fields.List("meta.note") is ["a", null]);
        }
    }

    public static void TuplesAndNestedRecordsComeApart()
    {
        var (states, actions) = Fields.From(Steps.Select(step => (step.State, step.Action)));
        Holds("[[1], [4]]", states.Gather(1, actions.To(DType.Int64).Unsqueeze(1)));
        Fields pairs = new DataCollator().PadValue("Chosen", 9)
            .Collate(Texts.Select(text => new { Chosen = text, Place = (1f, 2L), Other = text.InputIds }));
        Equal(["Chosen.InputIds", "Chosen.Labels", "Place.Item1", "Place.Item2", "Other"], pairs.Names);
        Holds("[[5, 9], [5, 6]]", pairs["Chosen.InputIds"]);
        Holds("[[5, -100], [5, 6]]", pairs["Chosen.Labels"]);
        Holds("[[5, 0], [5, 6]]", pairs["Other"]);
        Holds("[2, 2]", pairs["Place.Item2"], DType.Int64);
        Throws<ArgumentException>("2 variables cannot take the 5 fields", () => (states, actions) = pairs);
    }

    public static void MembersOfEveryType()
    {
        DataCollator collator = new DataCollator().NullValue(-1).DType("Exact", DType.Int64);
        Fields fields = collator.Collate(Enumerable.Range(1, 2).Select(i => new
        {
            Day = (DayOfWeek)i,
            Price = i + 0.5m,
            Exact = new[] { 9007199254740992m + i },
            Maybe = i == 1 ? null : (short?)i,
            Never = (float?)null,
            Point = new Vector2(i, 0),
            Embedding = (ReadOnlyMemory<float>)new float[i],
            Frozen = ImmutableArray.Create(i),
            Grid = new[] { new int[i] },
            Image = Tensor.Ones(i, 2),
            When = DateTime.UnixEpoch,
            Id = Guid.Empty,
            Link = new Uri("a", UriKind.Relative),
            Words = new List<string> { "w" },
            Others = new[] { Steps[0] },
            Nothing = (Step?)null,
        }));
        Holds("[1, 2]", fields["Day"], DType.Int32);
        Holds("[1.5, 2.5]", fields["Price"], DType.Float64);
        Equal(9007199254740993, fields["Exact"].Item<long>(0, 0));
        Holds("[-1, 2]", fields["Maybe"], DType.Int16);
        Holds("[-1, -1]", fields["Never"], DType.Float32);
        Holds("[[1, 0], [2, 0]]", fields["Point"]);
        Holds("[1, 2]", fields.Batch("Embedding").Lengths);
        Holds("[[1], [2]]", fields["Frozen"]);
        Equal([2, 1, 2], fields["Grid"].Shape);
        Holds("[[[1, 1], [0, 0]], [[1, 1], [1, 1]]]", fields["Image"]);
        True(fields.List("When") is [DateTime, DateTime] && fields.List("Id") is [Guid, Guid]
            && fields.List("Link") is [Uri, Uri]);
        True(fields.List("Words") is [List<string>, _] && fields.List("Others") is [Step[], _]
            && fields.List("Nothing") is [null, null]);
    }

    public static void TheDeclaredTypeDecidesTheFields()
    {
        Holds("[1, 2]", Fields.From(new IScored[] { new Linked(1, null), new Child(2) })["Score"]);
        Holds("[2]", Fields.From([new { Item = 1, Rank = 2 }])["Rank"]);
        Fields linked = Fields.From(new Linked[] { new Child(2), new(1, new(3, null)) });
        Equal(["Score", "Previous", "Pair"], linked.Names);
        True(linked.List("Previous") is [null, Linked]);
        Holds("[[1, 2], [1, 2]]", linked["Pair"]);
    }

    public static void SamplesAreReadOnceAndMayShareABuffer()
    {
        long[] buffer = [0];
        int reads = 0;
        Fields fields = Fields.From(Enumerable.Range(0, 1000).Where(_ => true).Select(i =>
        {
            (buffer[0], reads) = (i, reads + 1);
            return new { Row = buffer, Plane = new[] { buffer }, Any = (object)buffer };
        }));
        Equal(1000, reads);
        True(fields.Names.All(name => fields[name].Flatten().Equal(Tensor.Arange(1000))));

        IEnumerable<double?[]> column = Enumerable.Range(0, 2).Select(_ => new double?[] { ++reads, null });
        fields = new DataCollator().NullValue(-1).Collate(new Dictionary<string, object> { ["a"] = column });
        Holds("[[1001, -1], [1002, -1]]", fields["a"]);
    }

    public static void FaultsNameTheSampleAndTheField()
    {
        Throws<ArgumentException>("samples[1] is null", () => Fields.From(new[] { Steps[0], null }));
        Throws<ArgumentException>(
            "samples[1].State is null; pass a DataCollator's NullValue()",
            () => Fields.From(new[] { Steps[0], Steps[0] with { State = null! } }));
        Throws<ArgumentException>(
            "samples[0].Inner is null", () => Fields.From(new[] { null, Steps[0] }.Select(s => new { Inner = s })));
        Throws<ArgumentException>(
            "samples[1].Inner is null", () => Fields.From(new[] { Steps[0], null }.Select(s => new { Inner = s })));
        Throws<OverflowException>(
            "samples[1].InputIds[1] is 300",
            () => new DataCollator().DType(DType.Int8).Collate([Texts[0], new Text([1, 300], [])]));
        Throws<ArgumentException>(
            "samples[1] is a FieldsTests+Text", () => Fields.From(new object[] { Steps[0], Texts[0] }));
        Throws<ArgumentException>("use Batch.From()", () => Fields.From(new int[][] { [1] }));
        Throws<ArgumentException>(
            "samples[0].Z is a System.Numerics.Complex", () => Fields.From([new { Z = Complex.One }]));
        Throws<ArgumentException>("at least one sample", () => Fields.From(Array.Empty<Step>()));
        Throws<ArgumentException>(
            "samples.b has 1 rows", () => Fields.From(new Dictionary<string, int[]> { ["a"] = [1, 2], ["b"] = [1] }));
        Throws<ArgumentException>("single sample", () => Fields.From(new Dictionary<string, int> { ["a"] = 1 }));
        Throws<DivideByZeroException>("", () => Fields.From(new[] { 1, 0 }.Select(n => new { Row = new int[1 / n] })));
        var loop = new Dictionary<string, object>();
        loop["a"] = loop["b"] = loop;
        Throws<ArgumentException>("contain itself", () => Fields.From([loop]));

        Fields fields = Fields.From(Steps);
        Throws<ArgumentException>("pass one of its parts", () => Batch.From(fields));
        Throws<KeyNotFoundException>("the fields are State, Action", () => _ = fields["state"]);
        Throws<ArgumentException>("use List(\"Note\")", () => _ = fields["Note"]);
        Throws<ArgumentException>("use [\"Action\"]", () => fields.Batch("Action"));
    }

    public static void SelectChoosesFromAllFields()
    {
        Fields fields = new DataCollator().MaskOf("Mask", "Ids")
            .Collate(Enumerable.Range(0, 3).Select(i => new { Ids = new int[i], Y = i, Note = $"{i}" }));
        foreach (TensorIndex rows in new TensorIndex[] { 1.., new[] { 1, -1 }, fields["Y"] > 0 })
        {
            Fields chosen = fields.Select(rows);
            Equal(2, chosen.Count);
            Holds("[1, 2]", chosen.Batch("Ids").Lengths);
            Holds("[[1, 0], [1, 1]]", chosen["Mask"]);
            Equal(["1", "2"], chosen.List("Note"));
        }
        Throws<IndexOutOfRangeException>("3", () => fields.Select(new[] { 3 }));
        Throws<ArgumentException>("takes a range", () => fields.Select(0));
    }

    public static void PackedSamplesStayApart()
    {
        Fields packed = new DataCollator().PadValue(9).Pack(4, causal: true).Collate(Texts);
        Holds("[[5, 6, 5, 9]]", packed["InputIds"]);
        Holds("[[-100, 6, -100, -100]]", packed["Labels"]);
        Holds("[0, 1, 0]", packed["PositionIds"][0, ..3]);
        Holds("[[1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0]]", packed["AttentionMask"][0, 0, ..3] == 0);
        Throws<ArgumentException>("before they are packed", () => packed.Select(..1));
    }

    public static void AFieldIsBorrowedWithItsShape()
    {
        Fields fields = new DataCollator().MaskOf("Mask", "InputIds").Collate(Texts);
        using var ids = fields.Borrow<long>("InputIds");
        using var mask = fields.Borrow<long>("Mask");
        ids.Memory.Span[0] = 7;
        Equal(7, fields["InputIds"].Item<long>(0, 0));
        fields.Dispose();
        Equal([2, 2], mask.Shape);
        Equal([1, 0, 1, 1], mask.Memory.ToArray());
        Equal([7, 0, 5, 6], ids.Memory.ToArray());
    }

    public static void FieldsEndAsATensorDoes()
    {
        Fields kept;
        Tensor part, target = Tensor.Zeros([2], DType.Int64);
        using (var scope = Scope.Open())
        {
            kept = scope.Keep(Fields.From(Texts));
            part = new DataCollator().Out("Action", target).Collate(Steps)["Action"];
        }
        Holds("[0, 1]", target);
        Tensor labels = kept["Labels"];
        True(part.IsDisposed && !labels.IsDisposed);
        kept.Dispose();
        True(labels.IsDisposed);
        Throws<ObjectDisposedException>("Fields", () => _ = kept["Labels"]);
    }

    public static void ThreadsShareACollator()
    {
        DataCollator plain = new(), collator = plain.PadValue(9);
        OnThreads(4, thread =>
        {
            for (int turn = 0; turn < 100; turn++)
            {
                using Fields fields = collator.Collate(
                    Texts.Select(text => new Dictionary<string, long[]> { [$"{turn % 20}"] = text.InputIds }));
                Equal([[5, 9], [5, 6]], fields[$"{turn % 20}"].ToArray<long[][]>());
            }
        });
        Holds("[[5, 0], [5, 6]]", plain.Collate(Texts)["InputIds"]);
    }

    private sealed record Step(float[] State, int Action, bool Done, string Note);

    private sealed record Text(long[] InputIds, long[] Labels);

    private readonly record struct StructStep(ArraySegment<float> State, int Action, bool Done, string Note);

    private record Linked(float Score, Linked? Previous) : IScored
    {
        public ReadOnlySpan<byte> Pair => [1, 2];
    }

    private sealed record Child(float Extra) : Linked(Extra, null);

    private sealed class PlainStep
    {
        public List<float>? State;
        public int Action;
        public bool Done;
        public string? Note;
    }
}
