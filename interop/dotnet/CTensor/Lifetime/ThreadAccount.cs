namespace CTensor;

/// <summary>What a thread has left from disposing. It is one object, since each thread-static costs a call.</summary>
internal sealed class ThreadAccount
{
    [ThreadStatic]
    private static ThreadAccount? own;

    public static ThreadAccount Own => own ??= new();

    /// <summary>The first of a chain.</summary>
    public Guard? SpareGuards { get; set; }

    /// <summary>How many unowned objects it may make before the <see cref="Collector"/> looks.</summary>
    public int Credit { get; set; }
}
