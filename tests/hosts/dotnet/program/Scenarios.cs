/// <summary>Each method is a whole program: its result is the exit status.</summary>
internal static partial class Scenarios
{
    private const int OwnStatus = 42;

    public static int FirstTensor()
    {
        // A failed start must not poison the next attempt.
        for (int attempt = 0; attempt < 2; attempt++)
        {
            try
            {
                Console.WriteLine(Tensor.From(new[] { 1, 2 }).Item<int>(1));
                return 0;
            }
            catch (InvalidOperationException error)
            {
                Console.WriteLine(error.Message);
            }
        }
        return 1;
    }

    /// <summary>Follows the advice of a failed start, in the same copy of the assembly or in a plug-in's.</summary>
    public static int RetryWithAnotherPython(int asPlugIn)
    {
        Throws<InvalidOperationException>("Set CTENSOR_PYTHON", () => Tensor.Ones(1));
        Environment.SetEnvironmentVariable("CTENSOR_PYTHON", Environment.GetEnvironmentVariable("SECOND_CHOICE"));
        if (asPlugIn == 1)
        {
            RunInContext();
        }
        Holds("[1, 1]", Tensor.Ones(2));
        return 0;
    }

    public static int FirstCallsRace()
    {
        OnThreads(8, thread => Holds($"[{thread}]", Tensor.From(new[] { thread })));
        Holds("[1]", Tensor.From(new[] { 1 }));
        return 0;
    }

    public static int ReturnWithoutCleaningUp()
    {
        Scope.Open();
        Tensor.Wrap(new float[4]).AsMemory<float>();
        using var busy = new CountdownEvent(3);
        for (int thread = 0; thread < busy.InitialCount; thread++)
        {
            new Thread(() =>
            {
                Tensor square = Tensor.Ones(300, 300);
                square.Matmul(square);
                busy.Signal();
                while (true)
                {
                    square.Matmul(square).Dispose();
                }
            })
            { IsBackground = true }.Start();
        }
        busy.Wait();
        return OwnStatus;
    }

    public static int ExitFromAWorker()
    {
        OnThreads(1, _ => Environment.Exit(Tensor.From(OwnStatus).Item<int>()));
        return 0;
    }

    public static int WorkUntilInterrupted()
    {
        Tensor.Rand(2).Dispose();
        Console.WriteLine("ready");
        while (true)
        {
            Tensor.Ones(1000).Dispose();
        }
    }

    public static int NullReferencesStillThrow()
    {
        Tensor.From(1).Dispose();
        Throws<NullReferenceException>("", () => _ = Environment.GetEnvironmentVariable("NO SUCH VARIABLE")!.Length);
        return 0;
    }

    /// <summary>Prints the most native bytes and the most resident bytes that were seen.</summary>
    public static int NeverDispose(int count, int elements)
    {
        float[] row = new float[elements];
        long native = 0, resident = 0;
        for (int made = 0; made < count; made++)
        {
            Tensor.From(row);
            if (made % (count / 200) == 0)
            {
                (native, resident) = (Math.Max(native, Tensor.LiveBytes), Math.Max(resident, Environment.WorkingSet));
            }
        }
        Console.WriteLine($"{native} {resident}");
        return 0;
    }

    /// <summary>Prints how many resident bytes the threads left behind.</summary>
    public static int ManyShortThreads(int count)
    {
        long before = 0;
        for (int started = -1000; started < count; started++)
        {
            if (started % 500 == 0)
            {
                CollectGarbage();
            }
            before = started == 0 ? Environment.WorkingSet : before;
            var thread = new Thread(() => Tensor.Ones(2).Dispose());
            thread.Start();
            thread.Join();
        }
        CollectGarbage();
        Console.WriteLine(Environment.WorkingSet - before);
        return 0;
    }

    public static int ThreeGibibytes()
    {
        const int Rows = 3 * 1024, Width = 1 << 20;
        byte[][] patterns = [.. Enumerable.Range(0, 7)
            .Select(first => Enumerable.Range(first, Width).Select(n => (byte)(n % 251)).ToArray())];
        byte[][] rows = [.. Enumerable.Range(0, Rows).Select(row => patterns[row % 7])];
        using (Tensor tensor = Tensor.From(rows))
        {
            Equal(3L << 30, tensor.Numel);
            Equal(rows[^1][^1], tensor.Item<byte>(-1, -1));
            Throws<ShapeException>("too many for a span", () => tensor.AsSpan<byte>());
            True(tensor.ToArray<byte[][]>().Zip(rows).All(pair => pair.First.AsSpan().SequenceEqual(pair.Second)));
        }
        rows[^1] = [1, 2];
        using Batch batch = Batch.From(rows, padValue: 9, side: Side.Left);
        Holds("[9, 1, 2]", batch.Values[^1, ^3..]);
        True(batch.Values[^2].AsSpan<byte>().SequenceEqual(rows[^2]));
        return 0;
    }
}
