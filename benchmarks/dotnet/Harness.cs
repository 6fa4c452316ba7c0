using System.Diagnostics;
using System.Text.Json;

/// <summary>
/// One row of the report. <paramref name="Prepare"/> makes the data, checks the results and gives the work.
/// </summary>
internal sealed record Row(
    string Name, double? Target, Func<Dictionary<string, Action>> Prepare, int Rounds = 25, Action? BeforeRound = null,
    string Table = "C");

/// <summary>Times contestants in turns, and writes the JSON that benchmarks/results.py reads.</summary>
internal static class Harness
{
    public const string Own = "ctensor";

    private const double RoundSeconds = 0.03;
    private const double WarmUpSeconds = 0.4;

    public static void Run(IEnumerable<Row> rows, string path)
    {
        string filter = Environment.GetEnvironmentVariable("ROWS") ?? "";
        var results = rows
            .Where(row => row.Name.Contains(filter, StringComparison.OrdinalIgnoreCase))
            .Select(row => new { table = row.Table, name = row.Name, target = row.Target, seconds = Measure(row) });
        File.WriteAllText(path, JsonSerializer.Serialize(results.ToList()));
    }

    private static Dictionary<string, List<double>> Measure(Row row)
    {
        Console.Error.WriteLine(row.Name);
        Dictionary<string, Action> contestants = row.Prepare();
        // The same for all, or a collection might fall into the rounds of only one.
        int calls = contestants.Values.Min(CallsPerRound);
        var seconds = contestants.ToDictionary(pair => pair.Key, _ => new List<double>());
        string[] names = [.. contestants.Keys];
        for (int round = 0; round < row.Rounds; round++)
        {
            row.BeforeRound?.Invoke();
            for (int turn = 0; turn < names.Length; turn++)
            {
                // Nobody pays for collecting the garbage of the contestant before.
                GC.Collect();
                string name = names[(round + turn) % names.Length];
                seconds[name].Add(Time(contestants[name], calls) / calls);
            }
        }
        return seconds;
    }

    /// <summary>Also gives the JIT time to reach its last tier.</summary>
    private static int CallsPerRound(Action work)
    {
        int calls = 1;
        double seconds;
        while ((seconds = Time(work, calls)) < WarmUpSeconds / 2)
        {
            calls *= 2;
        }
        return (int)Math.Ceiling(calls * RoundSeconds / seconds);
    }

    public static double Time(Action work, int calls)
    {
        long start = Stopwatch.GetTimestamp();
        for (int call = 0; call < calls; call++)
        {
            work();
        }
        return Stopwatch.GetElapsedTime(start).TotalSeconds;
    }
}
