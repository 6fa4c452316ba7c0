/// <summary>The C# rows of table D: the small calls of a service, on one thread and on many.</summary>
internal static unsafe class Server
{
    private const int CallsPerShare = 100, Shares = 480;

    private static readonly (string Name, Func<Action> Prepare)[] Jobs =
    [
        ("pad and mask 8 rows", () => Padding()[Harness.Own]),
        ("float[64][8] in", () => Program.In(Program.Rows(64, 8), Loops.Write)[Harness.Own]),
        ("mul", () => On(x => x * x)),
        ("softmax", () => On(x => x.Softmax(1))),
        ("slice", () => On(x => x[1..^1])),
    ];

    public static IEnumerable<Row> Rows =>
    [
        new("C# pad and mask 8 rows", 0.5, Padding, Table: "D"),
        new("C# float[64][8] in", 0.6, () => Program.In(Program.Rows(64, 8), Loops.Write), Table: "D"),
        .. from job in Jobs
           from crowd in new[] { (Threads: 2, Target: 1.6), (Threads: 48, Target: 1.4) }
           select new Row(
               $"C# {job.Name} on {crowd.Threads} threads", crowd.Target, () => Crowd(job.Prepare, crowd.Threads),
               Rounds: 15, Table: "D"),
    ];

    private static Action On(Func<Tensor, Tensor> operation)
    {
        Tensor input = Tensor.From(Program.Rows(64, 8));
        return () => operation(input).Dispose();
    }

    private static Dictionary<string, Action> Padding()
    {
        var random = new Random(1);
        long[][] rows = [.. Enumerable.Range(0, 8).Select(_ => random.GetItems<long>([1, 2, 3], random.Next(8, 65)))];
        using (Scope.Open())
        {
            Batch batch = Batch.From(rows);
            Loops.PadAndMask(rows, (ids, mask, count) => Program.Require(
                batch.Values.AsSpan<long>().SequenceEqual(new Span<long>((void*)ids, count))
                && batch.Mask().AsSpan<bool>().SequenceEqual(new Span<bool>((void*)mask, count))));
        }
        return new()
        {
            [Harness.Own] = () =>
            {
                using Batch batch = Batch.From(rows);
                batch.Mask().Dispose();
            },
            ["loop"] = () => Loops.PadAndMask(rows, null),
        };
    }

    /// <summary>The same calls, on one thread or shared among several that each have their own data.</summary>
    private static Dictionary<string, Action> Crowd(Func<Action> prepare, int threads) =>
        new() { [Harness.Own] = Workers(prepare, threads), ["one thread"] = Workers(prepare, 1) };

    private static Action Workers(Func<Action> prepare, int threads)
    {
        int left = 0;
        var start = new SemaphoreSlim(0);
        var done = new CountdownEvent(threads);
        foreach (Action work in Enumerable.Range(0, threads).Select(_ => prepare()))
        {
            new Thread(() =>
            {
                while (start.Wait(Timeout.Infinite))
                {
                    while (Interlocked.Decrement(ref left) >= 0)
                    {
                        Harness.Time(work, CallsPerShare);
                    }
                    done.Signal();
                }
            })
            { IsBackground = true }.Start();
        }
        return () =>
        {
            left = Shares;
            done.Reset();
            start.Release(threads);
            done.Wait();
        };
    }
}
