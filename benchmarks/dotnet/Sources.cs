using System.Collections;
using System.Collections.Immutable;
using System.Text.Json;
using System.Text.Json.Nodes;

/// <summary>The rows of table H on data that is no plain array.</summary>
internal static unsafe class Sources
{
    private const double NearCollecting = 0.6;
    private const double NearTheLoop = 0.7;
    private const int Rounds = 9;

    public static IEnumerable<Row> Rows =>
    [
        .. new[] { (64, 8), (20_000, 100) }.Select(size => Row(
            $"float[{size.Item1}][{size.Item2}] from LINQ's Select", NearCollecting,
            () => Selected(Program.Rows(size.Item1, size.Item2), rows => Tensor.From(rows)))),
        Row("float[256][8 to 128] from LINQ's Select, padded", NearCollecting,
            () => Selected(Program.Uneven(256), rows => Batch.From(rows))),
        Row("ImmutableArray<float>[2000][64] in", NearTheLoop,
            () => Program.In(Converted(ImmutableArray.Create), Write)),
        Row("float?[2000][64] in", NearTheLoop, () => Program.In(
            Converted(row => Array.ConvertAll(row, value => value < 0.1f ? null : (float?)value)), Write,
            rows => Tensor.From(rows, nullValue: -1))),
        Row("List<object>[2000][64] in", NearTheLoop,
            () => Program.In(Converted(row => row.Cast<object>().ToList()), Write)),
        Row("BitArray[2000][64] to float32", NearTheLoop, () => Program.In(
            Converted(row => new BitArray(Array.ConvertAll(row, value => value < 0.5f))), Write, Program.Cast)),
        Row("JsonNode of 100 x 64 to float32", NearTheLoop, () => Program.In(
            JsonNode.Parse(JsonSerializer.Serialize(Program.Rows(100, 64)))!.AsArray(), Write, Program.Cast)),
    ];

    private static Row Row(string name, double target, Func<Dictionary<string, Action>> prepare) =>
        new($"C# {name}", target, prepare, Rounds, Table: "H");

    private static T[] Converted<T>(Converter<float[], T> convert) => Array.ConvertAll(Program.Rows(2000, 64), convert);

    private static Dictionary<string, Action> Selected(float[][] rows, Func<object, NativeObject> pack)
    {
        (float[] State, int Action)[] replay = Array.ConvertAll(rows, row => (row, 0));
        NativeObject Lazily() => pack(replay.Select(step => step.State));
        NativeObject Collected() => pack(replay.Select(step => step.State).ToArray());
        using (Scope.Open())
        {
            Tensor[] both =
                Array.ConvertAll([Lazily(), Collected()], result => result as Tensor ?? ((Batch)result).Values);
            Program.Require(both[0].Equal(both[1]));
        }
        return new() { [Harness.Own] = () => Lazily().Dispose(), ["collecting first"] = () => Collected().Dispose() };
    }

    private static void Write(ImmutableArray<float>[] rows, float* target)
    {
        foreach (ImmutableArray<float> row in rows)
        {
            row.CopyTo(new Span<float>(target, row.Length));
            target += row.Length;
        }
    }

    private static void Write(float?[][] rows, float* target)
    {
        foreach (float?[] row in rows)
        {
            foreach (float? value in row)
            {
                *target++ = value ?? -1;
            }
        }
    }

    private static void Write(List<object>[] rows, float* target)
    {
        foreach (List<object> row in rows)
        {
            foreach (object value in row)
            {
                *target++ = (float)value;
            }
        }
    }

    private static void Write(BitArray[] rows, float* target)
    {
        foreach (BitArray row in rows)
        {
            for (int i = 0; i < row.Length; i++)
            {
                *target++ = row[i] ? 1 : 0;
            }
        }
    }

    private static void Write(JsonArray rows, float* target)
    {
        foreach (JsonNode? row in rows)
        {
            foreach (JsonNode? value in row!.AsArray())
            {
                *target++ = (float)value!;
            }
        }
    }
}
