namespace CTensor;

/// <summary>
/// Holds the memory behind the last few spans that a thread took from Memories of disposed tensors. Nothing else may:
/// Memory.ToArray and the like let go of the Memory before they read its span, and can start a collection between.
/// </summary>
internal sealed class LateSpans
{
    private const int MostHeld = 4;

    [ThreadStatic]
    private static LateSpans? own;

    private readonly List<SharedPin> oldestFirst = [];

    ~LateSpans() => LetGo(oldestFirst.Count);

    public static void Hold(SharedPin pin)
    {
        LateSpans spans = own ??= new();
        if (!spans.oldestFirst.Remove(pin))
        {
            pin.Hold();
        }
        spans.oldestFirst.Add(pin);
        spans.LetGo(Math.Max(0, spans.oldestFirst.Count - MostHeld));
    }

    /// <summary>For a thread that has come back to ctensor, and so has left those methods.</summary>
    public static void Forget() => own?.LetGo(own.oldestFirst.Count);

    private void LetGo(int count)
    {
        for (int i = 0; i < count; i++)
        {
            oldestFirst[i].LetGo();
        }
        oldestFirst.RemoveRange(0, count);
    }
}

/// <summary>A pin that ends with the last of its holders. Its maker is the first.</summary>
internal sealed class SharedPin(Pin pin)
{
    private int holders = 1;
    private ulong handle = pin.Handle;

    public void Hold() => Interlocked.Increment(ref holders);

    public void LetGo()
    {
        if (Interlocked.Decrement(ref holders) == 0)
        {
            // A user's finalizer may take a span after the end, which must then not come twice.
            Collector.UnpinLater(Interlocked.Exchange(ref handle, 0));
        }
    }
}
