namespace CTensor;

internal enum NodeKind
{
    /// <summary>Neither a number nor a sequence.</summary>
    Invalid,

    /// <summary>A missing number or row. Its rank and its length are 0.</summary>
    Null,

    /// <summary>Adjacent numbers of one dtype; a single one if the rank is 0.</summary>
    Numbers,

    /// <summary>Adjacent references to further nodes.</summary>
    Objects,

    /// <summary>Uneven rows of numbers of one dtype, end to end. Its rank is 1, and each item is such a row.</summary>
    Joined,
}

/// <summary>
/// One container of nested data, seen as a block of items. Its extents are fixed when it is opened, and it
/// keeps the block alive, so reading it is safe whatever other threads do to the container.
/// </summary>
internal readonly ref struct Node
{
    public readonly ref byte First;

    /// <summary>The extent of the first axis; 1 for a single number.</summary>
    public readonly long Length;

    /// <summary>The extents of the other axes.</summary>
    public readonly ReadOnlySpan<long> Inner;
    public readonly int Rank;
    public readonly NodeKind Kind;
    public readonly DType DType;

    private readonly ref long firstOffset;

    /// <summary>Items are references if <paramref name="dtype"/> is null.</summary>
    public Node(ref byte first, DType? dtype, int rank, long length, ReadOnlySpan<long> inner = default)
    {
        First = ref first;
        Kind = dtype == null ? NodeKind.Objects : NodeKind.Numbers;
        DType = dtype.GetValueOrDefault();
        Rank = rank;
        Length = length;
        Inner = inner;
    }

    private Node(NodeKind kind) => Kind = kind;

    private Node(ref byte first, DType dtype, ReadOnlySpan<long> offsets)
        : this(ref first, dtype, 1, offsets.Length - 1)
    {
        Kind = NodeKind.Joined;
        firstOffset = ref MemoryMarshal.GetReference(offsets);
    }

    public static Node Null => new(NodeKind.Null);

    public long Count => Length * Axes.Product(Inner);

    public ReadOnlySpan<object?> Objects =>
        MemoryMarshal.CreateReadOnlySpan(ref Unsafe.As<byte, object?>(ref First), checked((int)Count));

    /// <summary>Where each joined row starts, and the last ends, in elements from <see cref="First"/>.</summary>
    public ReadOnlySpan<long> Offsets => MemoryMarshal.CreateReadOnlySpan(ref firstOffset, (int)Length + 1);

    public DType? Element => Kind == NodeKind.Numbers ? DType : null;

    private long Step => Axes.Product(Inner) * (Kind == NodeKind.Numbers ? DType.Size() : IntPtr.Size);

    public static Node Of<T>(ReadOnlySpan<T> items, DType? dtype, int rank = 1) =>
        new(ref Unsafe.As<T, byte>(ref MemoryMarshal.GetReference(items)), dtype, rank, items.Length);

    public static Node Of(ref byte first, DType? dtype, ReadOnlySpan<long> shape) =>
        shape.IsEmpty ? new(ref first, dtype, 0, 1) : new(ref first, dtype, shape.Length, shape[0], shape[1..]);

    public static Node Joined(ref byte first, DType dtype, ReadOnlySpan<long> offsets) =>
        new(ref first, dtype, offsets);

    public bool IsRow(Reader reader) => Rank > 0 || (Kind == NodeKind.Null && reader.NullValue != null);

    public long Extent(int axis) => axis == 0 ? Length : Inner[axis - 1];

    public Node Slice(long start, long length) => Kind == NodeKind.Joined
        ? new(ref First, DType, Offsets.Slice((int)start, (int)length + 1))
        : new(ref At(start), Element, Rank, length, Inner);

    /// <summary>The block at an index of the first axis.</summary>
    public Node Select(long index) => Kind == NodeKind.Joined && Offsets.Slice((int)index, 2) is [var start, var end]
        ? new(ref Unsafe.Add(ref First, (nint)(start * DType.Size())), DType, 1, end - start)
        : Of(ref At(index), Element, Inner);

    private ref byte At(long index) => ref Unsafe.Add(ref First, (nint)(index * Step));
}
