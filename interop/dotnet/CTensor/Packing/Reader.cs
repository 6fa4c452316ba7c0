namespace CTensor;

/// <summary>
/// Opens the nodes of one piece of nested data, in as many passes as needed. Each thread reuses one instance.
/// </summary>
internal sealed class Reader : IDisposable
{
    /// <summary>In place of a depth, for what stands in for another object.</summary>
    public const int StandIns = Axes.Limit + 1;

    [ThreadStatic]
    private static Reader? idle;

    private RecentSources recent;
    private bool sawCollectibleType;
    private Dictionary<object, object?>? standIns;
    private List<PinnedBlock>? blocks;
    private Copier? copier;

    private Reader() => Measurer = new(this);

    public Measurer Measurer { get; }

    public Copier Copier => copier ??= new(this);

    public Dialect Dialect { get; private set; } = Dialect.CSharp;

    public Scalar? NullValue { get; private set; }

    /// <summary>Its first bytes are <see cref="NullValue"/> in the target's dtype, once that is known.</summary>
    public long? NullElement { get; set; }

    // An enumerable runs the user's code, which may pack data of its own.
    public static Reader Begin(Scalar? nullValue, Dialect? dialect)
    {
        Collector.Relieve();
        Reader reader = idle ?? new Reader();
        idle = null;
        (reader.NullValue, reader.NullElement, reader.Dialect) = (nullValue, null, dialect ?? Dialect.CSharp);
        return reader;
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
        standIns ??= new(ReferenceEqualityComparer.Instance);
        if (!standIns.TryGetValue(container, out object? plain))
        {
            standIns[container] = plain = source.Read(container, this);
        }
        return plain;
    }

    /// <summary>The block is valid until this reader is disposed.</summary>
    public PinnedBlock Pin(Tensor tensor, bool copies = false)
    {
        var block = new PinnedBlock(tensor, copies: copies);
        (blocks ??= []).Add(block);
        return block;
    }

    public void Dispose()
    {
        blocks?.ForEach(block => block.Dispose());
        (blocks, standIns, copier) = (null, null, null);

        // What it remembers of such a type would keep the type's assembly from unloading.
        idle = sawCollectibleType ? null : this;
    }

    private Source Find(Type type)
    {
        Source source = Source.For(type);
        sawCollectibleType |= source.IsCollectible;
        return source;
    }

    [InlineArray(StandIns + 1)]
    private struct RecentSources
    {
        private Source? first;
    }
}
