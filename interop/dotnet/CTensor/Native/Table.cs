namespace CTensor;

// These structs mirror interop/include/ctensor.h, and native code fills them.
#pragma warning disable CS0649

/// <summary>ct_table.</summary>
internal unsafe struct Table
{
    public uint Version;
    public uint Size;
    public byte* PackageVersion;
    public delegate* unmanaged<byte*> LastError;
    public delegate* unmanaged<byte*, byte*, nint*, Status> Lookup;
    public delegate* unmanaged<nint, Value*, int, Value*, Status> Call;
    public delegate* unmanaged<DType, int, long*, ulong*, byte**, Status> Empty;
    public delegate* unmanaged<
        void*, DType, int, long*, int, delegate* unmanaged<nint, void>, nint, ulong*, Status> Wrap;
    public delegate* unmanaged<ulong*, long, void> Release;
    public delegate* unmanaged<void> PrepareExit;
    public delegate* unmanaged<ulong, Info*, Status> Describe;
    public delegate* unmanaged<ulong, Info*, Status> Pin;
    public delegate* unmanaged<ulong, void> Unpin;
    public delegate* unmanaged<void*, DType, void*, DType, long, Status> Convert;
    public delegate* unmanaged<DType, DType, DType*, Status> Promote;
    public delegate* unmanaged<long> LiveHandles;
    public delegate* unmanaged<long> LiveBytes;
    public delegate* unmanaged<Outline*, Padding*, Draft*, Status> OpenBatch;
    public delegate* unmanaged<Draft*, int, Status> FinishBatch;
    public delegate* unmanaged<ulong, Padding*, ulong*, Status> Pad;
    public delegate* unmanaged<ulong, ulong*, Status> Values;
    public delegate* unmanaged<ulong, int, DType, ulong*, Status> Mask;
    public delegate* unmanaged<Outline*, DType, Draft*, Status> OpenRagged;
    public delegate* unmanaged<ulong, Value*, int, ulong*, Status> Index;
    public delegate* unmanaged<ulong, Value*, int, Value*, Status> Assign;
    public delegate* unmanaged<void*, DType, void*, DType, long, long*, Status> ConvertChecked;
    public delegate* unmanaged<ulong, long> StorageBytes;
    public delegate* unmanaged<Language, byte*> LastErrorIn;
    public delegate* unmanaged[SuppressGCTransition]<ulong, long*, int, void*, DType, long, int> TryRead;
    public delegate* unmanaged[SuppressGCTransition]<ulong, long*, int, void*, DType, long, int> TryWrite;
    public delegate* unmanaged<Language, long, long, long, int> CollectionIsDue;
    public delegate* unmanaged<Language, long, void> Collected;
    public delegate* unmanaged<ulong, RowsInfo*, int> TryPinRows;
}

/// <summary>One number for each axis that a tensor can have.</summary>
[InlineArray(Limit)]
internal struct Axes
{
    public const int Limit = 32;

    private long first;

    public static long Product(ReadOnlySpan<long> extents)
    {
        long product = 1;
        foreach (long extent in extents)
        {
            product *= extent;
        }
        return product;
    }

    public static bool Has(uint axes, int axis) => (axes >> axis & 1) != 0;

    public static string Format(ReadOnlySpan<long> shape) => $"({string.Join(", ", shape.ToArray())})";
}

/// <summary>ct_info.</summary>
internal unsafe struct Info
{
    public byte* Data;
    public DType DType;
    public int Rank;
    private readonly int readOnly;
    private readonly int contiguous;
    private Axes shape;
    private Axes strides;

    public readonly bool IsReadOnly => readOnly != 0;

    public readonly bool IsContiguous => contiguous != 0;

    [UnscopedRef]
    public readonly ReadOnlySpan<long> Shape => shape[..Rank];

    [UnscopedRef]
    public readonly ReadOnlySpan<long> Strides => strides[..Rank];

    public readonly long Count => Axes.Product(Shape);
}

/// <summary>ct_layout.</summary>
internal enum RowsLayout
{
    EndToEnd,
    PaddedRight,
    PaddedLeft,
}

/// <summary>ct_rows.</summary>
internal unsafe struct RowsInfo
{
    public RowsLayout Layout;
    public long Count;
    public long* Bounds;
    public Info Values;
}

/// <summary>ct_padding.</summary>
internal struct Padding
{
    public Value DType;
    public Value PadValue;
    public Value Dim;
    public Value Length;
    public Value MaxLength;
    public Value MultipleOf;
    public int Side;
    public int Truncate;
    public ulong Out;
    public ulong FromPython;
}

/// <summary>ct_outline.</summary>
internal struct Outline
{
    public int Rank;
    public DType DType;
    public uint UnevenAxes;
    public long LongestRow;
    public long TotalLength;
    public nuint RowsFrom;
    public nuint RowsTo;
    public Axes AllExtents;

    [UnscopedRef]
    public readonly ReadOnlySpan<long> Extents => AllExtents[..Rank];
}

/// <summary>ct_draft.</summary>
internal unsafe struct Draft
{
    public ulong Handle;
    public ulong Rows;
    public byte* Data;
    public DType DType;
    public int Rank;
    public uint PadsLeft;
    public uint CutsLeft;
    public long PadElement;
    private Axes shape;
    private Axes lengths;

    [UnscopedRef]
    public readonly ReadOnlySpan<long> Shape => shape[..Rank];

    public readonly bool IsPadded => Handle == 0;

    public readonly long* Lengths(int axis) => (long*)lengths[axis];

    public readonly void Abandon() => Core.Release([Handle, Rows]);
}

internal enum ValueKind
{
    None,
    Bool,
    Int,
    UInt,
    Float,
    DType,
    Handle,
    Text,
    Ints,
    List,
    Slice,
    Ellipsis,
    Map,
}

/// <summary>ct_value. <paramref name="Bits"/> is its union.</summary>
internal readonly unsafe record struct Value(ValueKind Kind, long Bits = 0, int Count = 0)
{
    // Declared here to fix their order.
    public readonly ValueKind Kind = Kind;
    public readonly int Count = Count;
    public readonly long Bits = Bits;

    public ReadOnlySpan<Value> Items => new((void*)Bits, Kind == ValueKind.Map ? 2 * Count : Count);

    public string Text => System.Text.Encoding.UTF8.GetString(new ReadOnlySpan<byte>((void*)Bits, Count));

    public static Value Of(long? integer) => integer is long bits ? new(ValueKind.Int, bits) : default;

    public static Value Of(DType? dtype) => dtype is DType code ? new(ValueKind.DType, (long)code) : default;
}
