namespace CTensor;

/// <summary>
/// The copies that rows have handed out, which are disposed with them. They are held weakly, so that rows which live
/// long do not grow with each use.
/// </summary>
internal sealed class Copies
{
    private readonly List<WeakReference<NativeObject>> all = [];
    private HashSet<NativeObject>? held;

    public void Add(NativeObject copy)
    {
        lock (all)
        {
            if (all.Count == all.Capacity && all.Count > 0)
            {
                all.RemoveAll(weak => !weak.TryGetTarget(out NativeObject? earlier) || earlier.IsDisposed);
                all.EnsureCapacity(2 * all.Count);
            }
            all.Add(new(copy));
        }
    }

    /// <summary>For one that the collector no longer frees.</summary>
    public void Hold(NativeObject copy)
    {
        lock (all)
        {
            (held ??= []).Add(copy);
        }
    }

    public void CloseFor(NativeObject whole, ref Releases releases, Ending end)
    {
        WeakReference<NativeObject>[] taken;
        lock (all)
        {
            taken = [.. all];
        }
        foreach (WeakReference<NativeObject> weak in taken)
        {
            if (weak.TryGetTarget(out NativeObject? copy))
            {
                copy.CloseFor(whole, ref releases, end);
            }
        }
        GC.KeepAlive(held);
    }
}
