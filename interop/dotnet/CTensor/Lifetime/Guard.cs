namespace CTensor;

/// <summary>
/// Has the finalizer for one <see cref="NativeObject"/>. Making a finalizable object takes a lock that all threads
/// share, so each thread reuses the guards of what it has disposed.
/// </summary>
internal sealed class Guard
{
    private const int MostSpares = 256;

    [ThreadStatic]
    private static Guard? spares;

    private ulong handle;
    private Guard? next;
    private int sparesBelow;
    private bool finalized;

    ~Guard()
    {
        finalized = true;
        if (handle != 0)
        {
            Collector.ReleaseLater(handle);
        }
    }

    public static Guard For(ulong handle)
    {
        Guard? guard = spares;
        spares = guard?.next;

        // A user's finalizer may have disposed an object whose guard was already due.
        guard = guard is { finalized: false } ? guard : new Guard();
        (guard.handle, guard.next) = (handle, null);
        return guard;
    }

    /// <summary>Does nothing if a racing Dispose has passed this guard on to another handle.</summary>
    public void Disarm(ulong guarded) => Interlocked.CompareExchange(ref handle, 0, guarded);

    public void Recycle()
    {
        handle = 0;
        Guard? top = spares;
        sparesBelow = top == null ? 0 : top.sparesBelow + 1;
        if (sparesBelow < MostSpares)
        {
            (next, spares) = (top, this);
        }
    }
}
