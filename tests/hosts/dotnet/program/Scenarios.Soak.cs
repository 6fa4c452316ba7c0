using System.Diagnostics;

internal static partial class Scenarios
{
    private const int SoakThreads = 8, FewestSamples = 24;
    private const long AllowedGrowth = 96 << 20;

    /// <summary>Threads make, index, share, dispose and drop tensors under forced collections.</summary>
    public static int Soak(int seconds)
    {
        var clock = Stopwatch.StartNew();
        var mailbox = new Tensor?[16];
        var resident = new List<long>();
        long rounds = 0, reads = 0;
        OnThreads(SoakThreads + 1, thread =>
        {
            var random = new Random(thread);
            while (clock.Elapsed.TotalSeconds < seconds || resident.Count < FewestSamples)
            {
                if (thread < SoakThreads)
                {
                    Interlocked.Add(ref reads, SoakRound(random, mailbox) ? 1 : 0);
                    Interlocked.Increment(ref rounds);
                }
                else
                {
                    Thread.Sleep(50);
                    GC.Collect(random.Next(3), GCCollectionMode.Forced, blocking: true, compacting: true);
                    resident.Add(Environment.WorkingSet);
                }
            }
        });
        Array.Clear(mailbox);
        CollectGarbage();

        int third = resident.Count / 3;
        long middle = resident[third..(2 * third)].Max(), last = resident[(2 * third)..].Max();
        Console.WriteLine(
            $"{rounds} rounds on {SoakThreads} threads in {seconds} s; peak resident memory {middle >> 20} MiB in the "
            + $"middle third, {last >> 20} MiB in the last; "
            + $"{Tensor.LiveCount} objects and {Tensor.LiveBytes} bytes left");
        Equal((0L, 0L), (Tensor.LiveCount, Tensor.LiveBytes));
        True(reads > rounds / 4);
        True(last - middle < AllowedGrowth);
        return 0;
    }

    /// <summary>Tells whether it could read from the mailbox.</summary>
    private static bool SoakRound(Random random, Tensor?[] mailbox)
    {
        using Scope? scope = random.Next(2) == 0 ? Scope.Open() : null;
        int mark = random.Next(1, 1000), width = random.Next(1, 300);
        int[][] rows =
            [.. Enumerable.Range(0, random.Next(2, 30)).Select(_ => Enumerable.Repeat(mark, width).ToArray())];
        Tensor made = random.Next(4) switch
        {
            0 => Tensor.From(rows),
            1 => Tensor.From(rows.Select(row => row.ToList()), DType.Float64),
            2 => Batch.From(rows.Append([]), padValue: mark).Values,
            _ => Tensor.Wrap(rows[0], 1, width),
        };
        Tensor view = random.Next(2) == 0 ? made[^1.., ..] : made.Get("{}, ::-1", new[] { 0, 0 });
        Tensor spanned = (view + 1).To(DType.Int64);
        Memory<long> memory = spanned.AsMemory<long>();
        spanned.Dispose();
        Throws<RaggedException>("", () => Tensor.From(rows.Append([])));

        // Whoever takes a tensor out of the mailbox may dispose it while others read it.
        Tensor? replaced = Interlocked.Exchange(ref mailbox[random.Next(mailbox.Length)], view);
        if (random.Next(2) == 0)
        {
            replaced?.Dispose();
            made.Dispose();
        }
        True(!memory.ToArray().AsSpan().ContainsAnyExcept(mark + 1));
        try
        {
            int[][]? read = Volatile.Read(ref mailbox[random.Next(mailbox.Length)])?.ToArray<int[][]>();
            True(read?.All(row => !row.AsSpan().ContainsAnyExcept(read[0][0])) != false);
            return read != null;
        }
        catch (ObjectDisposedException)
        {
            return false;
        }
    }
}
