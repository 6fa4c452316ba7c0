namespace CTensor;

/// <summary>
/// Opens the nodes of one piece of nested data, in as many passes as needed. Each thread reuses one instance.
/// </summary>
internal sealed unsafe class Reader : IDisposable
{
    /// <summary>In place of a depth, for what stands in for another object.</summary>
    public const int StandIns = Axes.Limit + 1;

    private const int MostOwnedKept = 64;

    [ThreadStatic]
    private static Reader? idle;

    private RecentSources recent;
    private bool sawCollectibleType;
    private SourceTable? table;
    private (DType? DType, long? Bits) exactNull;

    // Most data has one stand-in at most, which is not worth a dictionary.
    private (object? Container, object? Plain) firstStandIn;
    private Dictionary<object, object?>? standIns;
    private List<IDisposable> owned = [];

    private Reader() => (Measurer, Copier) = (new(this), new(this));

    public Measurer Measurer { get; }

    public Copier Copier { get; }

    public Dialect Dialect { get; private set; } = Dialect.CSharp;

    /// <summary>
    /// The dtype that was asked for. It decides what a number that has no dtype of its own is read as.
    /// </summary>
    public DType? Target { get; private set; }

    public Scalar? NullValue { get; private set; }

    /// <summary>Its first bytes are <see cref="NullValue"/> in the target's dtype, once that is known.</summary>
    public long? NullElement { get; set; }

    // An enumerable runs the user's code, which may pack data of its own.
    public static Reader Begin(DType? target, Scalar? nullValue, Dialect? dialect)
    {
        Collector.Relieve();
        Reader reader = idle ?? new Reader();
        idle = null;
        if (reader.table != SourceTable.Current)
        {
            (reader.table, reader.recent) = (SourceTable.Current, default);
        }
        reader.Dialect = dialect ?? Dialect.CSharp;
        reader.Aim(target, nullValue);
        return reader;
    }

    /// <summary>Turns to the next piece of data.</summary>
    public void Aim(DType? target, Scalar? nullValue)
    {
        (Target, NullValue, NullElement, exactNull) = (target, nullValue, null, default);
        (firstStandIn, standIns) = (default, null);
    }

    /// <summary>The value for nulls as an element of a row, if it then gives the same result; else null.</summary>
    public T? ExactNullValue<T>()
        where T : unmanaged
    {
        DType dtype = Elements.Of<T>();
        if (exactNull.DType != dtype)
        {
            exactNull = (dtype, (Target ?? dtype) == dtype ? NullValue?.BitsIn(dtype) : null);
        }
        return exactNull.Bits is long bits ? *(T*)&bits : null;
    }

    /// <summary>Neighbours mostly share a type, so each depth remembers its last source.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Source SourceOf(object? value, int depth)
    {
        if (value == null)
        {
            return Source.Null;
        }
        ref Source? source = ref recent[depth];
        Type type = value.GetType();
        return ReferenceEquals(source?.Type, type) ? source! : source = Find(type);
    }

    public Node Open(object? value, int depth) => SourceOf(value, depth).Open(value!, this);

    /// <summary>The item at an index of a node's first axis. <paramref name="depth"/> is the item's.</summary>
    public Node Child(scoped in Node node, long index, int depth) =>
        node.Kind == NodeKind.Objects && node.Rank == 1 ? Open(node.Objects[(int)index], depth) : node.Select(index);

    /// <summary>Reads a container at its first visit, so that later passes need not read it again.</summary>
    public object? StandInFor(object container, IndirectSource source)
    {
        if (firstStandIn.Container == container)
        {
            return firstStandIn.Plain;
        }
        if (standIns != null && standIns.TryGetValue(container, out object? plain))
        {
            return plain;
        }
        plain = source.Read(container, this);
        if (firstStandIn.Container == null)
        {
            firstStandIn = (container, plain);
        }
        else
        {
            (standIns ??= new(ReferenceEqualityComparer.Instance))[container] = plain;
        }
        return plain;
    }

    /// <summary>Disposes something when this reader is disposed.</summary>
    public T Own<T>(T item)
        where T : IDisposable
    {
        owned.Add(item);
        return item;
    }

    public void Dispose()
    {
        foreach (IDisposable item in owned)
        {
            item.Dispose();
        }
        owned.Clear();
        owned = owned.Capacity > MostOwnedKept ? [] : owned;
        (firstStandIn, standIns) = (default, null);
        Copier.Reset();

        // What it remembers of such a type would keep the type's assembly from unloading.
        idle = sawCollectibleType ? null : this;
    }

    private Source Find(Type type)
    {
        Source source = table![type];
        sawCollectibleType |= source.IsCollectible;
        return source;
    }

    [InlineArray(StandIns + 1)]
    private struct RecentSources
    {
        private Source? first;
    }
}
