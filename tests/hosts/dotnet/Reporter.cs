using System;
using System.Linq;
using System.Text.Json;
using System.Text.Json.Serialization;
using CTensor;

/// <summary>What the program that test_dotnet_operations.py writes is made of.</summary>
internal static class Reporter
{
    private static readonly JsonSerializerOptions Options =
        new() { NumberHandling = JsonNumberHandling.AllowNamedFloatingPointLiterals };

    public static Tensor Make(DType dtype, long[] shape, double[] values) => Tensor.From(values, dtype).Reshape(shape);

    public static Ragged MakeRows(Tensor values, long[] offsets) => new(values, Tensor.From(offsets));

    public static void Report(string name, long seed, Action call) => Report(name, seed, () =>
    {
        call();
        return null;
    });

    public static void Report(string name, long seed, Func<object?> call)
    {
        using var scope = Scope.Open();
        object? result;
        try
        {
            Tensor.ManualSeed(seed);
            result = Plain(call());
        }
        catch (Exception error)
        {
            result = error.ToString();
        }
        Console.WriteLine(JsonSerializer.Serialize(new[] { name, result }, Options));
    }

    private static object? Plain(object? result) => result switch
    {
        Tensor tensor => new
        {
            dtype = tensor.DType.ToString().ToLowerInvariant(),
            shape = tensor.Shape,
            values = tensor.Reshape(-1).ToArray<double[]>(),
        },
        Tensor[] tensors => tensors.Select(Plain).ToArray(),
        ValuesIndices pair => Plain(new[] { pair.Values, pair.Indices }),
        Ragged rows => new[] { Plain(rows.Values), rows.Offsets.ToArray<long[]>() },
        RaggedValuesIndices pair => new[] { Plain(pair.Values), Plain(pair.Indices) },
        Generator generator => generator.InitialSeed(),
        _ => result,
    };
}
