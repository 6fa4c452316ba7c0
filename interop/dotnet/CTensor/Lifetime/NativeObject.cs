namespace CTensor;

/// <summary>
/// Something that holds native memory: a tensor, a batch or a generator. It is freed by <see cref="Dispose()"/>,
/// by its <see cref="Scope"/>, or else after garbage collection.
/// </summary>
public abstract class NativeObject : IDisposable
{
    private const ulong Closed = 0;
    private const ulong Deferred = ulong.MaxValue;

    /// <summary>In place of a handle: this is only the sum of its parts.</summary>
    private protected const ulong OnlyParts = ulong.MaxValue - 1;

    private ulong handle;
    private object? owner;
    private Guard? guard;
    private Copies? copies;

    /// <summary>Takes over a handle. The owner is the current scope, unless this is a part of something.</summary>
    private protected NativeObject(ulong handle, NativeObject? whole = null)
    {
        this.handle = handle;
        ThreadAccount thread = ThreadAccount.Own;
        guard = handle == OnlyParts ? null : Guard.For(handle, thread);
        if (whole != null)
        {
            owner = whole;
        }
        else if (!Scope.TryCollect(this))
        {
            Collector.NoteUnowned(thread);
        }
    }

    /// <summary>Puts off <see cref="Create"/> until the handle is needed.</summary>
    private protected NativeObject() => handle = Deferred;

    /// <summary>Whether this has been disposed, directly or by its scope.</summary>
    public bool IsDisposed => Volatile.Read(ref handle) == Closed;

    internal bool IsDeferred => Volatile.Read(ref handle) == Deferred;

    /// <summary>The scope, or the whole of which this is a part, that will dispose it.</summary>
    internal object? Owner => owner;

    /// <summary>The core refuses a released handle, so a Dispose that races its use is safe.</summary>
    internal ulong Handle => Volatile.Read(ref handle) is not (Closed or Deferred) and var open ? open : Open();

    /// <summary>What is disposed with this.</summary>
    private protected virtual Span<NativeObject?> Parts => default;

    /// <summary>Frees the native memory, unless a view still uses it. A second call does nothing.</summary>
    public void Dispose()
    {
        Unsafe.SkipInit(out Releases releases);
        releases.Begin();
        Close(ref releases, Ending.WithWhole);
        releases.Flush();
    }

    /// <summary>Does nothing if this has passed to another owner.</summary>
    internal void CloseFor(object expectedOwner, ref Releases releases, Ending end)
    {
        if (!IsDisposed && Interlocked.CompareExchange(ref owner, end, expectedOwner) == expectedOwner)
        {
            Close(ref releases, end);
        }
    }

    /// <summary>Changes the owner; null stands for the user.</summary>
    internal void HandTo(Scope? scope)
    {
        object? former;
        do
        {
            former = Volatile.Read(ref owner);
            if (IsDisposed || former is Ending)
            {
                throw Disposed();
            }
        }
        while (Interlocked.CompareExchange(ref owner, scope, former) != former);
        if (scope == null && former != null)
        {
            Collector.NoteUnowned(ThreadAccount.Own);
        }
    }

    /// <summary>From now on only Dispose frees this, since a span may use it without keeping it reachable.</summary>
    internal void HideFromCollector()
    {
        guard?.Disarm(Volatile.Read(ref handle));
        (owner as NativeObject)?.copies?.Hold(this);
        GC.KeepAlive(this);
    }

    private protected virtual ulong Create() => throw new NotSupportedException();

    private protected virtual ulong Fetch(int slot, Function attribute) => Call.To(attribute).With(this).ToHandle();

    /// <summary>Gives a tensor attribute of the core's object, fetched once and disposed with this.</summary>
    private protected Tensor Part(int slot, Function attribute)
    {
        ref NativeObject? part = ref Parts[slot];
        NativeObject? known = IsDisposed ? throw Disposed() : Volatile.Read(ref part);
        if (known is Tensor { IsDisposed: false } tensor)
        {
            return tensor;
        }
        var fetched = new Tensor(Fetch(slot, attribute), whole: this);
        if (Interlocked.CompareExchange(ref part, fetched, known) != known || IsDisposed)
        {
            fetched.Dispose();
            return Part(slot, attribute);
        }
        return fetched;
    }

    /// <summary>As <see cref="Part"/>, but new each time, so that a write to one changes no later answer.</summary>
    private protected Tensor CopyOf(Function attribute)
    {
        var copy = new Tensor(Call.To(attribute).With(this).ToHandle(), whole: this) { IsCopyOfRows = true };
        Collector.NoteUnowned(ThreadAccount.Own);
        LazyInitializer.EnsureInitialized(ref copies, static () => new()).Add(copy);
        if (IsDisposed)
        {
            copy.Dispose();
            throw Disposed();
        }
        return copy;
    }

    private void Close(ref Releases releases, Ending end)
    {
        ulong open = Interlocked.Exchange(ref handle, Closed);
        if (open is Closed or Deferred)
        {
            return;
        }
        ThreadAccount thread = ThreadAccount.Own;
        guard?.Recycle(thread);
        guard = null;
        if (open != OnlyParts)
        {
            releases.Add(open);
        }
        if (owner == null)
        {
            Collector.NoteDisposed(thread);
        }
        foreach (NativeObject? part in Parts)
        {
            part?.CloseFor(this, ref releases, end);
        }
        copies?.CloseFor(this, ref releases, end);
    }

    private ulong Open()
    {
        if (IsDisposed)
        {
            throw Disposed();
        }
        if (IsDeferred)
        {
            ulong created = Create();
            if (Interlocked.CompareExchange(ref handle, created, Deferred) == Deferred)
            {
                guard = Guard.For(created, ThreadAccount.Own);
                if (owner == null)
                {
                    Collector.NoteUnowned(ThreadAccount.Own);
                }
            }
            else
            {
                Core.Release(created);
            }
        }
        return Handle;
    }

    private Exception Disposed() =>
        Errors.For(Status.Closed, $"this {GetType().Name} was disposed{(owner as Ending)?.Cause}");
}

/// <summary>Replaces an owner that has begun to dispose something, so that nobody can take it over any more.</summary>
internal sealed class Ending(Origin? scope)
{
    public static readonly Ending WithWhole = new(null);

    public string Cause => scope == null
        ? " with the whole that it is a part of"
        : $" by its Scope, opened {scope}; to use it for longer, pass it to the scope's Keep(), "
            + "call its Persist(), or make it under Scope.Suspend()";
}

/// <summary>Gathers handles, so that one call into the core releases them.</summary>
internal unsafe struct Releases
{
    private const int Capacity = 128;

    private fixed ulong handles[Capacity];
    private int count;

    public void Begin() => count = 0;

    public void Add(ulong handle)
    {
        if (count == Capacity)
        {
            Flush();
        }
        handles[count++] = handle;
    }

    public void Flush()
    {
        Core.Release(MemoryMarshal.CreateReadOnlySpan(ref handles[0], count));
        count = 0;
    }
}
