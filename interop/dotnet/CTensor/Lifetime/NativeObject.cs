namespace CTensor;

/// <summary>
/// Something that holds native memory: a tensor, a batch or a generator. It is freed by <see cref="Dispose()"/>,
/// by its <see cref="Scope"/>, or else after garbage collection.
/// </summary>
public abstract class NativeObject : IDisposable
{
    private const ulong Closed = 0;
    private const ulong Deferred = ulong.MaxValue;

    // These replace an owner that has begun to dispose this, so that nobody can take it over any more.
    private static readonly object EndedByScope = new();
    private static readonly object EndedByWhole = new();

    private ulong handle;
    private object? owner;
    private Guard? guard;

    /// <summary>Takes over a handle. The owner is the current scope, unless this is a part of something.</summary>
    private protected NativeObject(ulong handle, NativeObject? whole = null)
    {
        this.handle = handle;
        ThreadAccount thread = ThreadAccount.Own;
        guard = Guard.For(handle, thread);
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

    /// <summary>The tensors that are disposed with this.</summary>
    private protected virtual Span<Tensor?> Parts => default;

    /// <summary>Frees the native memory, unless a view still uses it. A second call does nothing.</summary>
    public void Dispose()
    {
        Unsafe.SkipInit(out Releases releases);
        releases.Begin();
        Close(ref releases, EndedByWhole);
        releases.Flush();
    }

    internal void CloseFor(Scope scope, ref Releases releases)
    {
        if (!IsDisposed)
        {
            CloseFor(scope, ref releases, EndedByScope);
        }
    }

    /// <summary>Changes the owner; null stands for the user.</summary>
    internal void HandTo(Scope? scope)
    {
        object? former;
        do
        {
            former = Volatile.Read(ref owner);
            if (IsDisposed || former == EndedByScope || former == EndedByWhole)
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
        GC.KeepAlive(this);
    }

    private protected virtual ulong Create() => throw new NotSupportedException();

    private protected virtual ulong Fetch(int slot, Function attribute) => Call.To(attribute).With(this).ToHandle();

    /// <summary>Gives a tensor attribute of the core's object, fetched once and disposed with this.</summary>
    private protected Tensor Part(int slot, Function attribute)
    {
        ref Tensor? part = ref Parts[slot];
        Tensor? known = IsDisposed ? throw Disposed() : Volatile.Read(ref part);
        if (known is { IsDisposed: false })
        {
            return known;
        }
        var fetched = new Tensor(Fetch(slot, attribute), whole: this);
        if (!ReferenceEquals(Interlocked.CompareExchange(ref part, fetched, known), known) || IsDisposed)
        {
            fetched.Dispose();
            return Part(slot, attribute);
        }
        return fetched;
    }

    private void CloseFor(object expectedOwner, ref Releases releases, object end)
    {
        if (Interlocked.CompareExchange(ref owner, end, expectedOwner) == expectedOwner)
        {
            Close(ref releases, end);
        }
    }

    private void Close(ref Releases releases, object end)
    {
        ulong open = Interlocked.Exchange(ref handle, Closed);
        if (open is Closed or Deferred)
        {
            return;
        }
        ThreadAccount thread = ThreadAccount.Own;
        guard?.Recycle(thread);
        guard = null;
        releases.Add(open);
        if (owner == null)
        {
            Collector.NoteDisposed(thread);
        }
        foreach (Tensor? part in Parts)
        {
            part?.CloseFor(this, ref releases, end);
        }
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
                Collector.NoteUnowned(ThreadAccount.Own);
            }
            else
            {
                Core.Release(created);
            }
        }
        return Handle;
    }

    private Exception Disposed()
    {
        string name = GetType().Name;
        return Errors.For(Status.Closed, owner == EndedByScope
            ? $"this {name} was disposed by its Scope; to use it for longer, pass it to the scope's Keep(), "
                + "call its Persist(), or make it under Scope.Suspend()"
            : $"this {name} was disposed{(owner == EndedByWhole ? " with the rows that it is a part of" : "")}");
    }
}

/// <summary>Room for the parts of a <see cref="NativeObject"/>.</summary>
[InlineArray(3)]
internal struct PartSlots
{
    private Tensor? first;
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
