namespace CTensor;

/// <summary>All that is kept for each thread. It is one object, since each thread-static costs a call.</summary>
internal sealed class ThreadAccount
{
    private const int SpansInUse = 4;

    [ThreadStatic]
    private static ThreadAccount? own;

    private readonly object?[] behindSpans = new object?[SpansInUse];

    public static ThreadAccount Own => own ??= new();

    /// <summary>The first of a chain.</summary>
    public Guard? SpareGuards { get; set; }

    /// <summary>How many unowned objects it may make before the <see cref="Collector"/> looks.</summary>
    public int Credit { get; set; }

    /// <summary>
    /// Keeps what is behind the latest spans reachable. A span cannot, and Memory.ToArray and the like drop their
    /// Memory before they read its span.
    /// </summary>
    public void KeepForSpan(object holder)
    {
        object? moving = holder;
        foreach (ref object? slot in behindSpans.AsSpan())
        {
            (slot, moving) = (moving, slot);
            if (moving == holder)
            {
                break;
            }
        }
    }

    /// <summary>For a thread that has come back to ctensor, and so has left those methods.</summary>
    public void ForgetDisposedSpans()
    {
        foreach (ref object? holder in behindSpans.AsSpan())
        {
            holder = holder as Tensor;
        }
    }
}
