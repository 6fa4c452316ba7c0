using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;

internal static class JsonTests
{
    public static void ATensorIsWrittenAsItsArrayWouldBe()
    {
        Array[] arrays =
        [
            new[] { new[] { 0.1f, -2f } },
            new[] { 0.1, 1e-300 },
            new[] { true, false },
            new[] { long.MinValue },
            new[] { ulong.MaxValue, 1UL },
            new sbyte[] { -1 },
            new[] { Array.Empty<int>() },
        ];
        foreach (JsonNumberHandling handling in new[] { JsonNumberHandling.Strict, JsonNumberHandling.WriteAsString })
        {
            var options =
                new JsonSerializerOptions { NumberHandling = handling | JsonNumberHandling.AllowReadingFromString };
            foreach (Array array in arrays)
            {
                Tensor tensor = Tensor.From(array);
                string text = JsonSerializer.Serialize(tensor, options);
                Equal(JsonSerializer.Serialize<object>(array, options), text);
                True(JsonSerializer.Deserialize<Tensor>(text, options)!.To(tensor.DType).Equal(tensor));
            }
        }
        Equal("[[1,3],[2,4]]", JsonSerializer.Serialize(Tensor.From(new byte[,] { { 1, 2 }, { 3, 4 } }).T));
        Equal("1.5", JsonSerializer.Serialize(Tensor.From(1.5, DType.BFloat16)));
    }

    public static void TensorsAndRowsArePartsOfAMessage()
    {
        const string Text = """{"Scores":[0.5,1],"Padded":[[1],[],[2,3]],"Joined":[[[1,2]],[]],"Missing":null}""";
        Message message = JsonSerializer.Deserialize<Message>(Text)!;
        Holds("[0.5, 1]", message.Scores, DType.Float64);
        Holds("[[1, 0], [0, 0], [2, 3]]", message.Padded.Values, DType.Int64);
        Holds("[0, 1, 1]", message.Joined.Offsets);
        Equal(Text, JsonSerializer.Serialize(message));
        const string Documents = "[[[1,2],[3]],[]]";
        Equal(Documents, JsonSerializer.Serialize(JsonSerializer.Deserialize<Ragged>(Documents)));
        Equal(Documents, JsonSerializer.Serialize(JsonSerializer.Deserialize<Batch>(Documents)));
        Equal("[[1],[2,3]]", JsonSerializer.Serialize(Batch.From(new int[][] { [1], [2, 3] }, side: Side.Left)));
    }

    public static void FieldsAreAnObjectOfColumns()
    {
        const string Text = """{"Ids":[[1],[1,2]],"Score":[0.5,1],"Note":["a",null],"Words":[["b"],[]]}""";
        Fields fields = JsonSerializer.Deserialize<Fields>(Text)!;
        Holds("[[1, 0], [1, 2]]", fields["Ids"], DType.Int64);
        Equal(Text, JsonSerializer.Serialize(fields));
        Holds("[1, 2]", JsonSerializer.Deserialize<Fields>("""{"a": [{"b": 1}, {"b": 2}]}""")!["a.b"]);
        Throws<JsonException>(
            "samples.b has 2 rows", () => JsonSerializer.Deserialize<Fields>("""{"a": [1], "b": [1, 2]}"""));
        Throws<JsonException>("an object", () => JsonSerializer.Deserialize<Fields>("[1]"));
    }

    public static void NaNAndInfinitiesFollowTheOptions()
    {
        float[] numbers = [float.NaN, float.PositiveInfinity, float.NegativeInfinity, 1];
        var named = new JsonSerializerOptions { NumberHandling = JsonNumberHandling.AllowNamedFloatingPointLiterals };
        string text = JsonSerializer.Serialize(numbers, named);
        Equal(text, JsonSerializer.Serialize(Tensor.From(numbers), named));
        Equal(numbers, JsonSerializer.Deserialize<Tensor>(text, named)!.ToArray<float[]>());
        Throws<ArgumentException>(
            "AllowNamedFloatingPointLiterals", () => JsonSerializer.Serialize(Tensor.From(numbers)));
        Throws<JsonException>("data[0] is a", () => JsonSerializer.Deserialize<Tensor>(text));
    }

    public static void BadJsonIsAJsonExceptionThatNamesThePlace()
    {
        Throws<JsonException>("data[1] has length 2", () => JsonSerializer.Deserialize<Tensor>("[[1], [2, 3]]"));
        Throws<JsonException>("data[0][1] is null", () => JsonSerializer.Deserialize<Batch>("[[1, null]]"));
        Throws<JsonException>("data[0] is a JSON object", () => JsonSerializer.Deserialize<Ragged>("[{}]"));
        Throws<JsonException>(
            "32 axes", () => JsonSerializer.Deserialize<Tensor>(new string('[', 60) + new string(']', 60)));
    }

    public static void TreesKeepEveryDigit()
    {
        const string Text = "[9007199254740993.0, 9.007199254740993e15, 18446744073709551615]";
        foreach (object tree in new object[] { JsonNode.Parse(Text)!, JsonSerializer.Deserialize<JsonElement>(Text) })
        {
            Equal(
                [(1UL << 53) + 1, (1UL << 53) + 1, ulong.MaxValue], Tensor.From(tree, DType.UInt64).ToArray<ulong[]>());
            Equal([1L << 53, 1L << 53, ulong.MaxValue], Tensor.From(tree).ToArray<double[]>());
        }
        Holds("[0.5, 2]", Tensor.From(new JsonArray(0.5m, JsonNode.Parse("2"))), DType.Float64);
    }

    private sealed record Message(Tensor Scores, Batch Padded, Ragged Joined, Tensor? Missing);
}
