using System;
using System.Collections;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;
using System.Numerics;
using System.Text.Json;
using System.Text.Json.Nodes;
using CTensor;

/// <summary>Each kind of source, beside the same numbers in a float[][].</summary>
internal static class SourceSweep
{
    private static readonly Dictionary<string, Func<float[][], object>> Kinds = new()
    {
        ["float[,]"] = rows => Tensor.From(rows).ToArray<float[,]>(),
        ["double[][]"] = rows => Each(rows, row => Each(row, value => (double)value)),
        ["decimal[][]"] = rows => Each(rows, row => Each(row, value => (decimal)value)),
        ["float?[][]"] = rows => Each(rows, row => Each(row, value => (float?)value)),
        ["object[][]"] = rows => Each(rows, row => Each(row, value => (object)value)),
        ["DayOfWeek[][]"] = rows => Each(rows, row => Each(row, value => (DayOfWeek)(value * 7))),
        ["Vector2[][]"] = rows => Each(rows, row => row.Chunk(2).Select(pair => new Vector2(pair)).ToArray()),
        ["(float, float)[][]"] = rows => Each(rows, row => row.Chunk(2).Select(pair => (pair[0], pair[1])).ToArray()),
        ["List<List<float>>"] = rows => rows.Select(row => row.ToList()).ToList(),
        ["Memory<float>[]"] = rows => Each(rows, row => row.AsMemory()),
        ["ArraySegment<float>[]"] = rows => Each(rows, row => new ArraySegment<float>(row)),
        ["ImmutableArray<float>[]"] = rows => Each(rows, row => ImmutableArray.Create(row)),
        ["Queue<float>[]"] = rows => Each(rows, row => new Queue<float>(row)),
        ["BitArray[]"] = rows => Each(rows, row => new BitArray(Each(row, value => value < 0.5f))),
        ["Tensor[]"] = rows => Each(rows, row => Tensor.From(row)),
        ["rows from Select"] = rows => rows.Select(row => row),
        ["numbers from Select"] = rows => Each(rows, row => row.Select(value => value)),
        ["JsonElement"] = rows => JsonSerializer.SerializeToElement(rows),
        ["JsonNode"] = rows => JsonNode.Parse(JsonSerializer.Serialize(rows))!,
    };

    public static void Run(int seed, string filter)
    {
        var random = new Random(seed);
        foreach (int about in new[] { 500, 50_000 })
        {
            int width = 2 * random.Next(4, 33), count = (about + random.Next(about / 2)) / width;
            float[][] rows = Each(new int[count], _ => Each(new int[width], _ => random.NextSingle()));
            foreach ((string kind, Func<float[][], object> convert) in Kinds)
            {
                string name = $"{kind}, {count} x {width}";
                if (name.Contains(filter, StringComparison.OrdinalIgnoreCase))
                {
                    Sweep.Time(name, () => Beside(convert(rows), rows));
                }
            }
        }
    }

    private static TResult[] Each<T, TResult>(T[] items, Converter<T, TResult> convert) =>
        Array.ConvertAll(items, convert);

    private static Dictionary<string, Func<object>> Beside(object data, float[][] rows) =>
        new() { ["ctensor"] = () => Tensor.From(data, DType.Float32), ["float[][]"] = () => Tensor.From(rows) };
}
