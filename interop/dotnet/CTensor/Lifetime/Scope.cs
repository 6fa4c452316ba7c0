namespace CTensor;

/// <summary>
/// Disposes the tensors and batches that are made while it is open. It follows <c>await</c>, and the tasks and
/// threads started inside it; what those make after its end is theirs. Scopes nest, and may be disposed twice or
/// out of order.
/// </summary>
/// <example><code>
/// using var scope = Scope.Open();
/// return scope.Keep((x * 2).Sum());
/// </code></example>
public sealed class Scope : IDisposable
{
    private static readonly AsyncLocal<Scope?> Current = new();

    // Null for a suspension.
    private readonly List<NativeObject>? members;
    private readonly Origin origin;
    private volatile Scope? parent;
    private volatile bool closed;

    private Scope(List<NativeObject>? members, Origin origin = default)
    {
        (this.members, this.origin) = (members, origin);
        parent = Current.Value is { closed: false } current ? current : null;
    }

    /// <summary>Opens a scope inside the current one.</summary>
    /// <param name="caller">The compiler fills in all three, for the error that follows a use after the end.</param>
    /// <param name="file">The caller's file.</param>
    /// <param name="line">The caller's line.</param>
    public static Scope Open(
        [CallerMemberName] string caller = "", [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        Current.Value = new Scope([], new(caller, file, line));

    /// <summary>
    /// Until the result is disposed, the scopes that are open now take nothing. Tasks that start meanwhile stay
    /// outside them for good, so start background work and build singletons under it.
    /// </summary>
    public static IDisposable Suspend() => Current.Value = new Scope(null);

    /// <summary>Lets something outlive this scope: the enclosing scope takes it over, if that is open.</summary>
    /// <returns><paramref name="item"/>.</returns>
    public T Keep<T>(T item)
        where T : NativeObject
    {
        ArgumentNullException.ThrowIfNull(item);
        _ = item.Handle;
        object? owner = item.Owner;
        while (owner is NativeObject whole)
        {
            owner = whole.Owner;
        }
        if (owner == this && parent?.TryAdd(item) != true)
        {
            item.HandTo(null);
        }
        return item;
    }

    /// <summary>Takes something over from its scope or its maker, such as a tensor from another thread.</summary>
    /// <returns><paramref name="item"/>.</returns>
    /// <exception cref="ObjectDisposedException">The scope or the item is disposed.</exception>
    public T Adopt<T>(T item)
        where T : NativeObject
    {
        ArgumentNullException.ThrowIfNull(item);
        ObjectDisposedException.ThrowIf(!TryAdd(item), this);
        return item;
    }

    /// <summary>Disposes all that was made inside this scope and not kept.</summary>
    public void Dispose()
    {
        CloseMembers();
        closed = true;

        // Only this flow of work goes back to the enclosing scope. Tasks that outlive this one have none.
        Scope? inner = Current.Value;
        if (inner == this)
        {
            Current.Value = parent;
            return;
        }
        while (inner != null && inner.parent != this)
        {
            inner = inner.parent;
        }
        if (inner != null)
        {
            inner.parent = parent;
        }
    }

    internal static bool TryCollect(NativeObject item) => Current.Value?.TryAdd(item) == true;

    private void CloseMembers()
    {
        if (members == null)
        {
            return;
        }
        lock (members)
        {
            if (closed)
            {
                return;
            }
            closed = true;
        }

        // Outside the lock, since a release may wait for the GIL.
        Unsafe.SkipInit(out Releases releases);
        releases.Begin();
        var end = new Ending(origin);
        foreach (NativeObject member in members)
        {
            member.CloseFor(this, ref releases, end);
        }
        releases.Flush();
        members.Clear();
    }

    private bool TryAdd(NativeObject item)
    {
        if (members == null)
        {
            return false;
        }
        lock (members)
        {
            if (closed)
            {
                return false;
            }
            if (members.Count == members.Capacity && members.Count > 0)
            {
                // A scope around a long loop must not grow with what the loop has disposed.
                members.RemoveAll(member => member.IsDisposed || member.Owner != this);
                members.EnsureCapacity(2 * members.Count);
            }
            item.HandTo(this);
            members.Add(item);
            return true;
        }
    }
}

/// <summary>Where a scope was opened.</summary>
internal readonly record struct Origin(string Caller, string File, int Line)
{
    // The path is that of the machine which compiled the caller, and so may be of another system.
    public override string ToString() => $"in {Caller} at {File.Split('/', '\\')[^1]}:{Line}";
}

/// <summary>Takes tensors and batches out of their scopes.</summary>
public static class Ownership
{
    /// <summary>Leaves every scope, as a static or a cached tensor must. It is then yours to dispose.</summary>
    /// <returns><paramref name="item"/>.</returns>
    public static T Persist<T>(this T item)
        where T : NativeObject
    {
        ArgumentNullException.ThrowIfNull(item);
        item.HandTo(null);
        return item;
    }
}
