using System.Runtime.Intrinsics.X86;

namespace CTensor;

/// <summary>Knows how to read the objects of one runtime type. This base reads nothing.</summary>
internal unsafe class Source
{
    public static Source Null { get; } = new NullSource();

    public Type? Type { get; set; }

    public bool IsCollectible { get; set; }

    /// <summary>Ends the error for an object that cannot be read. It is null for all that can.</summary>
    public string? Fault { get; init; }

    /// <summary>
    /// Whether a type that is refused holds numbers all the same. A field of it is an error, and no list.
    /// </summary>
    public bool HoldsNumbers { get; init; }

    /// <summary>
    /// Whether the type, or the innermost one that it declares, is surely no number, as a string is not.
    /// </summary>
    public bool HoldsNoNumbers { get; set; }

    /// <summary>Whether the type is one of the rows of System.Data.</summary>
    public bool IsTableRow { get; init; }

    /// <summary>How the type comes apart as a record, once that has been asked.</summary>
    public object? Layout { get; set; }

    /// <summary>The axes that the type alone promises, for data too empty to show them.</summary>
    public int DeclaredRank { get; set; }

    /// <summary>The dtype that the type alone promises.</summary>
    public DType? DeclaredDType { get; set; }

    /// <summary>
    /// Whether the declared dtype holds every number of this type as it is, which a decimal's does not.
    /// </summary>
    public bool HasExactDType { get; set; }

    /// <summary>0 for a number, 1 for a row of numbers: neighbours of such a type are read in runs. Else -1.</summary>
    public int RunRank { get; protected init; } = -1;

    public static Source For(Type type) => SourceTable.Current[type];

    public virtual Node Open(object value, Reader reader) => default;

    /// <summary>Gives a shallow copy, or the value itself if that cannot change.</summary>
    public virtual object Clone(object value) => value;

    /// <summary>Counts the leading items of this type with a length within the bounds, and adds them up.</summary>
    public virtual int CountRun(
        ReadOnlySpan<object?> items, long shortest, long longest, ref long total, ref AddressSpan addresses) => 0;

    /// <summary>Sets all of an outline but its dtype, if all items are of this type and some hold numbers.</summary>
    public virtual bool TryMeasure(ReadOnlySpan<object?> items, Outline* outline) => false;

    /// <summary>Copies the leading items of this type and this length to adjacent places, and counts them.</summary>
    public virtual int CopyRun(ReadOnlySpan<object?> items, long length, byte* target, Reader reader) => 0;

    /// <summary>As <see cref="CopyRun"/>, for items that each hold rows of their declared type.</summary>
    public virtual int CopyPlanes(ReadOnlySpan<object?> items, long height, long width, byte* target, Reader reader) =>
        0;

    /// <summary>Copies the leading rows of this type end to end, while they have room, and counts them.</summary>
    public virtual int JoinRun(ReadOnlySpan<object?> items, byte* values, long start, long room, long* ends) => 0;

    /// <summary>Copies the leading rows of this type into lines of a padded batch, and counts them.</summary>
    public virtual int PadRun(ReadOnlySpan<object?> items, in Lines lines) => 0;

    /// <summary>Gives the handle of a tensor on the value's own memory, or 0 if there can be none.</summary>
    public virtual ulong TryShare(object value) =>
        value is Array array && Elements.Stored(Type!.GetElementType()!) != null ? SharedMemory.Share(array, null) : 0;

    /// <summary>Only a hint to the processor, so an address that the collector makes stale does no harm.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Prefetch(ReadOnlySpan<object?> items, int index)
    {
        if (Sse.IsSupported && (uint)index < (uint)items.Length)
        {
            Sse.Prefetch0((void*)Unsafe.As<object?, nint>(ref Unsafe.AsRef(in items[index])));
        }
    }

    private sealed class NullSource : Source
    {
        public override Node Open(object value, Reader reader) => Node.Null;
    }
}

/// <summary>An array of several axes, or with a lower bound. Positions count from 0 all the same.</summary>
internal sealed class GridSource : Source
{
    public static long[] ShapeOf(Array array)
    {
        long[] inner = Elements.AxesOf(array.GetType().GetElementType()!), shape = new long[array.Rank + inner.Length];
        for (int axis = 0; axis < array.Rank; axis++)
        {
            shape[axis] = array.GetLength(axis);
        }
        inner.CopyTo(shape, array.Rank);
        return shape;
    }

    /// <summary>Makes an array of objects, and gives its items in row-major order.</summary>
    public static Span<object?> NewObjects(long[] shape, out Array array)
    {
        array = shape is [long length] ? new object?[length] : Array.CreateInstance(typeof(object), shape);
        return MemoryMarshal.CreateSpan(
            ref Unsafe.As<byte, object?>(ref MemoryMarshal.GetArrayDataReference(array)), array.Length);
    }

    public override Node Open(object value, Reader reader)
    {
        var array = (Array)value;
        DType? dtype = Elements.Stored(Type!.GetElementType()!);
        return Node.Of(ref MemoryMarshal.GetArrayDataReference(array), dtype, ShapeOf(array));
    }

    public override object Clone(object value) => ((Array)value).Clone();
}
