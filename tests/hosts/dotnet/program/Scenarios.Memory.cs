using System.Diagnostics;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

internal static partial class Scenarios
{
    private const int Mebibyte = 1 << 20;

    /// <summary>Prints how many collections a program caused that disposes all, and how many bytes are left.</summary>
    public static int ScopeAndBorrow()
    {
        int before = GC.CollectionCount(0);
        for (int request = 0; request < 20; request++)
        {
            using var scope = Scope.Open();
            for (int i = 0; i < 8; i++)
            {
                using var borrowed = Tensor.Empty(16 * Mebibyte).Borrow<float>();
            }
        }
        for (int request = 0; request < 20; request++)
        {
            Tensor.Empty(32 * Mebibyte).Dispose();
            Tensor.Empty(1).Dispose();
        }
        Console.WriteLine($"{GC.CollectionCount(0) - before} {Tensor.LiveBytes}");
        return 0;
    }

    private static void OverwriteFreedMemory() =>
        Enumerable.Range(0, 20).Select(_ => Tensor.Full([1 << 18], 7f)).ToList().ForEach(each => each.Dispose());

    public static int SpansOutliveCollections()
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        static ReadOnlySpan<float> Ones(int way) => way switch
        {
            0 => Tensor.Ones(1 << 18).AsSpan<float>(),
            1 => Tensor.Ones(1 << 18).AsMemory<float>().Span,
            2 => Tensor.Ones(1 << 18).Borrow<float>().Memory.Span,
            _ => Batch.From(Tensor.Ones(2, 1 << 17)).Values.AsReadOnlySpan<float>(),
        };
        for (int way = 0; way < 4; way++)
        {
            ReadOnlySpan<float> ones = Ones(way);
            CollectGarbage();
            Equal((way + 1) * Mebibyte, Tensor.LiveBytes / Mebibyte * Mebibyte);
            OverwriteFreedMemory();
            True(!ones.ContainsAnyExcept(1));
        }
        return 0;
    }

    public static int CopiesThroughMemoryLeakNothing()
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        static float[] Copy() => Tensor.Ones(1 << 18).AsMemory<float>().ToArray();
        using (Scope.Open())
        {
            Copy();
        }
        CollectGarbage();
        Equal(0L, Tensor.LiveBytes);
        OnThreads(4, _ => True(Enumerable.Range(0, 100).All(_ => !Copy().AsSpan().ContainsAnyExcept(1))));
        AwaitNoBytes();
        return 0;
    }

    /// <summary>As in Memory.ToArray and CopyTo, which let go of the Memory before they read its span.</summary>
    public static int SpansOfADisposedTensorOutliveCollections()
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        static ReadOnlySpan<float> Ones()
        {
            Tensor tensor = Tensor.Ones(1 << 18);
            Memory<float> memory = tensor.AsMemory<float>();
            tensor.Dispose();
            return memory.Span;
        }
        static long BytesAfterReuse()
        {
            long bytes = 0;
            OnThreads(1, _ =>
            {
                CollectGarbage();
                bytes = Tensor.LiveBytes;
                OverwriteFreedMemory();
            });
            return bytes;
        }
        for (int earlier = 0; earlier < 10; earlier++)
        {
            Ones();
        }
        ReadOnlySpan<float> first = Ones(), second = Ones();
        long held = BytesAfterReuse();
        True(!first.ContainsAnyExcept(1) && !second.ContainsAnyExcept(1));
        Equal(4L * Mebibyte, held);
        CollectGarbage();
        Equal(0L, Tensor.LiveBytes);

        var ending = new Thread(() => Ones());
        ending.Start();
        ending.Join();
        AwaitNoBytes();
        return 0;
    }

    // The runtime lets go of an ended thread's statics in its own time.
    private static void AwaitNoBytes() => True(SpinWait.SpinUntil(
        () =>
        {
            CollectGarbage();
            return Tensor.LiveBytes == 0;
        },
        TimeSpan.FromSeconds(30)));

    /// <summary>Drops tensors of 4 MiB that were made in one of several ways, and prints the most bytes seen.</summary>
    public static int Drop(int way, int threads, int count)
    {
        string file = Path.Combine(Directory.CreateTempSubdirectory().FullName, "tensor.npy");
        using (Tensor saved = Tensor.Ones(Mebibyte))
        {
            saved.Save(file);
        }
        using (Tensor.Empty(256 * Mebibyte))
        {
            Tensor.Empty(1).Dispose();
        }
        long[] peaks = new long[threads];
        OnThreads(threads, thread =>
        {
            for (int made = 0; made < count; made++)
            {
                peaks[thread] = Math.Max(peaks[thread], BytesWithOneMore(way, file));
            }
        });
        Directory.Delete(Path.GetDirectoryName(file)!, recursive: true);
        Console.WriteLine(peaks.Max());
        return 0;
    }

    /// <summary>As a plug-in host does, over and over.</summary>
    public static int UnloadAndLoadAgain()
    {
        int threads = 0;
        for (int round = 0; round < 6; round++)
        {
            WeakReference context = RunInContext();
            for (int tries = 0; context.IsAlive && tries < 50; tries++)
            {
                CollectGarbage();
                Thread.Sleep(10);
            }
            True(!context.IsAlive);
            threads = round == 1 ? Process.GetCurrentProcess().Threads.Count : threads;
        }
        True(Process.GetCurrentProcess().Threads.Count < threads + 4);
        Equal(0, Tensor.LiveCount);
        return 0;
    }

    public static void PlugIn()
    {
        True(typeof(Tensor).IsCollectible);
        Tensor.Wrap(new float[4]).AsMemory<float>();
        using var scope = Scope.Open();
        Holds("[[1, 0], [2, 3]]", Batch.From(new int[][] { [1], [2, 3] }.Select(row => row)).Values);
        Equal([2f], (Tensor.Ones(1) * 2).ToArray<float[]>());
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long BytesWithOneMore(int way, string file)
    {
        Tensor made =
            way == 0 ? Tensor.Empty(Mebibyte) : way == 1 ? Tensor.Load(file) : Tensor.Wrap(new float[Mebibyte]);
        long bytes = Tensor.LiveBytes;
        True(bytes >= made.Numel * made.ElementSize);
        return bytes;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference RunInContext()
    {
        var context = new AssemblyLoadContext("plug-in", isCollectible: true);
        context.LoadFromAssemblyPath(Path.Combine(AppContext.BaseDirectory, "CTensor.dll"));
        context.LoadFromAssemblyPath(typeof(Scenarios).Assembly.Location)
            .GetType(nameof(Scenarios))!.GetMethod(nameof(PlugIn))!.Invoke(null, null);
        context.Unload();
        return new(context);
    }
}
