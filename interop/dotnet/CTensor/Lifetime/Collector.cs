using System.Collections.Concurrent;
using System.Runtime.ConstrainedExecution;

namespace CTensor;

/// <summary>
/// Frees what was never disposed. The garbage collector sees a few bytes for each tensor, and GC.AddMemoryPressure
/// is only a hint that a fast loop outruns. So this runs a collection whenever the core finds one due.
/// Finalizers only queue their handles: one that waited for the GIL would deadlock with a thread that holds it and
/// waits for finalizers, as pythonnet does at exit.
/// </summary>
internal static unsafe class Collector
{
    private const long Allowance = 64 << 20;
    private const long AllMemory = -1;
    private const int MostCredit = 16;
    private const int MostFullCollections = 3;

    // Each wait is bounded, since its end may need the GIL, and pythonnet reads properties holding that.
    private static readonly TimeSpan Patience = TimeSpan.FromSeconds(1);
    private static readonly ConcurrentQueue<ulong> Handles = new();
    private static readonly ConcurrentQueue<ulong> Pins = new();
    private static readonly object DrainLock = new();
    private static readonly object CollectLock = new();
    private static int drainIsQueued;
    private static volatile bool collectionIsDue;
    private static volatile bool madeMeanwhile;

    public static void ReleaseLater(ulong handle) => Enqueue(Handles, handle);

    public static void UnpinLater(ulong handle) => Enqueue(Pins, handle);

    /// <summary>There is one more object that no scope will dispose.</summary>
    public static void NoteUnowned(ThreadAccount thread)
    {
        // A thread that disposes as much as it makes leaves no garbage, and so need not look at what all share.
        if (thread.Credit > 0)
        {
            thread.Credit--;
        }
        else if (HasGrownBy(Allowance))
        {
            madeMeanwhile = collectionIsDue = true;
        }
    }

    /// <summary>Such an object was disposed.</summary>
    public static void NoteDisposed(ThreadAccount thread) => thread.Credit = Math.Min(thread.Credit + 1, MostCredit);

    /// <summary>Comes before a call allocates, so that the threads which wait here hold nothing new.</summary>
    public static void Relieve()
    {
        if (collectionIsDue)
        {
            CollectInTurn();
        }
    }

    /// <summary>Frees what finalizers have queued, and waits for the background thread, so counts are exact.</summary>
    public static void Settle()
    {
        ThreadAccount.Own.ForgetDisposedSpans();
        bool entered = Monitor.TryEnter(DrainLock, Patience);
        try
        {
            Drain();
        }
        finally
        {
            if (entered)
            {
                Monitor.Exit(DrainLock);
            }
        }
    }

    // What belongs to a scope never causes a collection, so all memory together has no limit.
    private static bool HasGrownBy(long allowance) =>
        Core.Table->CollectionIsDue(Language.CSharp, AllMemory, allowance, long.MaxValue) != 0;

    private static void Drain()
    {
        Volatile.Write(ref drainIsQueued, 0);
        while (Pins.TryDequeue(out ulong pinned))
        {
            Core.Table->Unpin(pinned);
        }
        Releases releases = default;
        while (Handles.TryDequeue(out ulong handle))
        {
            releases.Add(handle);
        }
        releases.Flush();
    }

    private static void Enqueue(ConcurrentQueue<ulong> queue, ulong handle)
    {
        queue.Enqueue(handle);
        if (Interlocked.Exchange(ref drainIsQueued, 1) == 0)
        {
            ThreadPool.UnsafeQueueUserWorkItem(static _ => Settle(), null);
        }
    }

    // A thread that tires of waiting collects by itself, since it must not allocate before that is done.
    private static void CollectInTurn()
    {
        bool entered = Monitor.TryEnter(CollectLock, Patience);
        try
        {
            if (collectionIsDue && HasGrownBy(Allowance))
            {
                Collect();
            }
            collectionIsDue = false;
        }
        finally
        {
            if (entered)
            {
                Monitor.Exit(CollectLock);
            }
        }
    }

    // The core takes what is left for memory in use. So it hears only of a full collection, and that is repeated if
    // calls which were under way have made more garbage.
    private static void Collect()
    {
        CollectGeneration(1);
        if (!HasGrownBy(Allowance / 2))
        {
            return;
        }
        int collections = 0;
        do
        {
            CollectGeneration(GC.MaxGeneration);
        }
        while (madeMeanwhile && ++collections < MostFullCollections);
        Core.Table->Collected(Language.CSharp, AllMemory);
    }

    // Not GC.WaitForPendingFinalizers: some finalizer of the user's may wait for a lock that our caller holds.
    private static void CollectGeneration(int generation)
    {
        var finalized = new ManualResetEventSlim();
        Sentinel.Drop(finalized);
        ThreadAccount.Own.ForgetDisposedSpans();
        madeMeanwhile = false;
        GC.Collect(generation);
        finalized.Wait(Patience);
        Settle();
    }

    /// <summary>A critical finalizer runs after the ordinary ones of the same collection.</summary>
    private sealed class Sentinel(ManualResetEventSlim finalized) : CriticalFinalizerObject
    {
        ~Sentinel() => finalized.Set();

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void Drop(ManualResetEventSlim finalized) => GC.KeepAlive(new Sentinel(finalized));
    }
}
