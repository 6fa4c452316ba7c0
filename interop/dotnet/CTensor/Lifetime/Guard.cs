namespace CTensor;

/// <summary>
/// Has the finalizer for one <see cref="NativeObject"/>. Making a finalizable object takes a lock that all threads
/// share, so each thread reuses the guards of what it has disposed.
/// </summary>
internal sealed class Guard
{
    private const int MostSpares = 256;

    private ulong handle;
    private Guard? next;
    private int sparesBelow;
    private int collectionsBefore;

    // A collection packs what each thread keeps end to end, and a thread's last object is mostly a guard.
    internal CacheLine Gap;

    ~Guard()
    {
        if (handle != 0)
        {
            Collector.ReleaseLater(handle);
        }
    }

    public static Guard For(ulong handle, ThreadAccount thread)
    {
        Guard guard = thread.SpareGuards ?? new Guard();
        thread.SpareGuards = guard.next;
        (guard.handle, guard.next, guard.collectionsBefore) = (handle, null, GC.CollectionCount(0));
        return guard;
    }

    /// <summary>Does nothing if a racing Dispose has passed this guard on to another handle.</summary>
    public void Disarm(ulong guarded) => Interlocked.CompareExchange(ref handle, 0, guarded);

    public void Recycle(ThreadAccount thread)
    {
        handle = 0;
        Guard? top = thread.SpareGuards;
        sparesBelow = top == null ? 0 : top.sparesBelow + 1;

        // After a collection the finalizer may be due already, if it was a user's finalizer that led to Dispose.
        if (sparesBelow < MostSpares && GC.CollectionCount(0) == collectionsBefore)
        {
            (next, thread.SpareGuards) = (top, this);
        }
        else
        {
            GC.SuppressFinalize(this);
        }
    }

    [StructLayout(LayoutKind.Sequential, Size = 64)]
    internal struct CacheLine;
}
