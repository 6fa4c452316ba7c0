using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Text.Json;
using CTensor;

/// <summary>Times the cells that benchmarks/sweep_dotnet.py writes, and prints a line of JSON for each.</summary>
internal static class Sweep
{
    private const int Rounds = 3;
    private const double RoundSeconds = 0.001;

    public static Tensor Grown(Tensor tensor, int times) =>
        tensor.Repeat([times, .. Enumerable.Repeat(1L, Math.Max(tensor.Ndim - 1, 0))]);

    public static Ragged Grown(Ragged rows, int times) => Ragged.Cat(Enumerable.Repeat(rows, times));

    public static Tensor[] Grown(Tensor[] tensors, int times) => [.. tensors.Select(tensor => Grown(tensor, times))];

    public static long[] Grown(long[] shape, int times) => [shape[0] * times, .. shape[1..]];

    public static void Time(string name, Func<Func<object>> prepare) =>
        Time(name, () => new Dictionary<string, Func<object>> { ["ctensor"] = prepare() });

    public static void Time(string name, Func<Dictionary<string, Func<object>>> prepare)
    {
        using var inputs = Scope.Open();
        var seconds = prepare().ToDictionary(pair => pair.Key, pair =>
        {
            Seconds(pair.Value, 1);
            int calls = (int)Math.Ceiling(RoundSeconds / Seconds(pair.Value, 2));
            return Enumerable.Range(0, Rounds).Select(_ => Seconds(pair.Value, calls)).ToArray();
        });
        Console.WriteLine(JsonSerializer.Serialize(new object[] { name, seconds }));
    }

    private static double Seconds(Func<object> work, int calls)
    {
        long start = Stopwatch.GetTimestamp();
        for (int call = 0; call < calls; call++)
        {
            using var results = Scope.Open();
            work();
        }
        return (Stopwatch.GetTimestamp() - start) / (double)Stopwatch.Frequency / calls;
    }
}
