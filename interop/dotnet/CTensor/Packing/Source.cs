using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Immutable;
using System.Runtime.Intrinsics.X86;

namespace CTensor;

/// <summary>Knows how to read the objects of one runtime type. This base reads nothing.</summary>
internal unsafe class Source
{
    private static readonly TypeCache<Source> Known = new(Create);

    public static Source Null { get; } = new NullSource();

    public Type? Type { get; private set; }

    public bool IsCollectible { get; private set; }

    /// <summary>Ends the error for an object that cannot be read.</summary>
    public string Fault { get; private init; } = "not a number or a sequence of numbers";

    /// <summary>The axes that the type alone promises, for data too empty to show them.</summary>
    public int DeclaredRank { get; private set; }

    /// <summary>The dtype that the type alone promises.</summary>
    public DType? DeclaredDType { get; private set; }

    /// <summary>0 for a number, 1 for a row of numbers: neighbours of such a type are read in runs. Else -1.</summary>
    public int RunRank { get; protected init; } = -1;

    public static Source For(Type type) => Known[type];

    public virtual Node Open(object value, Reader reader) => default;

    /// <summary>Gives a shallow copy, or the value itself if that cannot change.</summary>
    public virtual object Clone(object value) => value;

    /// <summary>Counts the leading items of this type with a length within the bounds, and adds them up.</summary>
    public virtual int CountRun(
        ReadOnlySpan<object?> items, long shortest, long longest, ref long total, ref AddressSpan addresses) => 0;

    /// <summary>Sets all of an outline but its dtype, if all items are of this type and some hold numbers.</summary>
    public virtual bool TryMeasure(ReadOnlySpan<object?> items, Outline* outline) => false;

    /// <summary>Copies the leading items of this type and this length to adjacent places, and counts them.</summary>
    public virtual int CopyRun(ReadOnlySpan<object?> items, long length, byte* target) => 0;

    /// <summary>As <see cref="CopyRun"/>, for items that each hold rows of their declared type.</summary>
    public virtual int CopyPlanes(ReadOnlySpan<object?> items, long height, long width, byte* target) => 0;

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

    private static Source Create(Type type)
    {
        Source source = Choose(type);
        (source.Type, source.IsCollectible) = (type, type.IsCollectible);
        Type inner = type;
        while (source.DeclaredRank <= Axes.Limit && ItemType(inner) is Type item)
        {
            source.DeclaredRank += inner.IsArray ? inner.GetArrayRank() : 1;
            inner = Nullable.GetUnderlyingType(item) ?? item;
        }
        source.DeclaredRank += Elements.AxesOf(inner).Length;
        source.DeclaredDType = Elements.Stored(inner);
        return source;
    }

    private static Source Choose(Type type)
    {
        if (type == typeof(Tensor) || type == typeof(PinnedBlock))
        {
            return type == typeof(Tensor) ? new TensorSource() : new PinnedBlockSource();
        }
        if (Elements.Stored(type) != null)
        {
            return Contiguous(type, typeof(BoxedAccess<>));
        }
        if (JsonSource.Knows(type))
        {
            return new JsonSource();
        }
        if (ItemType(type) is not Type item || item.IsPointer || item.IsFunctionPointer || item.IsByRefLike)
        {
            return new Source();
        }
        if (HasNoOrder(type))
        {
            return new Source { Fault = "which has no order; copy it to a list, or sort it" };
        }
        bool needsBoxes = item.IsValueType && Elements.Stored(item) == null;
        if (type.IsArray)
        {
            return needsBoxes ? new BoxingGridSource()
                : type.IsSZArray ? Contiguous(item, typeof(ArrayAccess<>))
                : new GridSource();
        }
        if (!needsBoxes && (Is(type, typeof(List<>)) || Is(type, typeof(ArraySegment<>)) || IsMemory(type)))
        {
            return Contiguous(item, Is(type, typeof(List<>)) ? typeof(ListAccess<>) : typeof(MemoryAccess<>));
        }
        return Make(typeof(EnumerableSource<>).MakeGenericType(item), !StoresItems(type));
    }

    private static bool HasNoOrder(Type type) => Is(type, typeof(ConcurrentBag<>)) || (
        (Implements(type, typeof(ISet<>)) || Implements(type, typeof(IReadOnlySet<>)))
        && !Is(type, typeof(SortedSet<>)) && !Is(type, typeof(ImmutableSortedSet<>)));

    /// <summary>Of a collection that is not .NET's own, nobody knows whether it computes its items.</summary>
    private static bool StoresItems(Type type) => IsMemory(type) || (
        type.Namespace?.Split('.')[0] == nameof(System)
        && (type.IsAssignableTo(typeof(ICollection)) || Implements(type, typeof(IReadOnlyCollection<>))));

    /// <summary>The type of a container's items; null for all else. Text is not a container of numbers.</summary>
    private static Type? ItemType(Type type)
    {
        if (type.IsArray)
        {
            return type.GetElementType();
        }
        if (IsMemory(type))
        {
            return type.GenericTypeArguments[0];
        }
        if (type == typeof(string) || !type.IsAssignableTo(typeof(IEnumerable)))
        {
            return null;
        }
        Type[] sequences = [.. type.GetInterfaces().Append(type).Where(face => Is(face, typeof(IEnumerable<>)))];
        return sequences is [Type only] ? only.GenericTypeArguments[0] : typeof(object);
    }

    private static bool IsMemory(Type type) => Is(type, typeof(Memory<>)) || Is(type, typeof(ReadOnlyMemory<>));

    private static bool Is(Type type, Type definition) =>
        type.IsGenericType && type.GetGenericTypeDefinition() == definition;

    private static bool Implements(Type type, Type definition) =>
        type.GetInterfaces().Any(face => Is(face, definition));

    private static Source Contiguous(Type item, Type access) =>
        Make(typeof(ContiguousSource<,>).MakeGenericType(item, access.MakeGenericType(item)));

    private static Source Make(Type type, params object[] arguments) =>
        (Source)Activator.CreateInstance(type, arguments)!;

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
        DType? dtype = Type!.GetElementType()!.IsValueType ? DeclaredDType : null;
        return Node.Of(ref MemoryMarshal.GetArrayDataReference(array), dtype, ShapeOf(array));
    }

    public override object Clone(object value) => ((Array)value).Clone();
}
