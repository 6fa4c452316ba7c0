using System.Collections.Immutable;
using System.Runtime.Intrinsics;

namespace CTensor;

/// <summary>Reaches the items of one kind of container. Structs implement it, so that the JIT inlines them.</summary>
internal interface IAccess<T>
{
    static abstract bool Matches(object value);

    /// <summary>The value must match.</summary>
    static abstract ReadOnlySpan<T> Items(object value);
}

internal readonly struct BoxedAccess<T> : IAccess<T>
    where T : struct
{
    public static bool Matches(object value) => value.GetType() == typeof(T);

    public static ReadOnlySpan<T> Items(object value) => new(in Unsafe.Unbox<T>(value));
}

internal readonly struct ArrayAccess<T> : IAccess<T>
{
    // Not `is`, by which a uint[] passes for an int[].
    public static bool Matches(object value) => value.GetType() == typeof(T[]);

    public static ReadOnlySpan<T> Items(object value)
    {
        T[] array = Unsafe.As<T[]>(value);
        return MemoryMarshal.CreateReadOnlySpan(ref MemoryMarshal.GetArrayDataReference(array), array.Length);
    }
}

internal readonly struct ListAccess<T> : IAccess<T>
{
    public static bool Matches(object value) => value.GetType() == typeof(List<T>);

    public static ReadOnlySpan<T> Items(object value) => CollectionsMarshal.AsSpan(Unsafe.As<List<T>>(value));
}

internal readonly struct ImmutableAccess<T> : IAccess<T>
{
    public static bool Matches(object value) => value.GetType() == typeof(ImmutableArray<T>);

    public static ReadOnlySpan<T> Items(object value) => Unsafe.Unbox<ImmutableArray<T>>(value).AsSpan();
}

internal readonly struct MemoryAccess<T> : IAccess<T>
{
    public static bool Matches(object value) => value is Memory<T> or ReadOnlyMemory<T> or ArraySegment<T>;

    public static ReadOnlySpan<T> Items(object value) => value switch
    {
        Memory<T> memory => memory.Span,
        ReadOnlyMemory<T> memory => memory.Span,
        _ => (ArraySegment<T>)value,
    };
}

/// <summary>A container whose items, numbers or references, already lie side by side.</summary>
internal sealed unsafe class ContiguousSource<T, TAccess> : Source
    where TAccess : struct, IAccess<T>
{
    private const int PrefetchDistance = 24;

    private readonly DType? dtype = Elements.Stored(typeof(T));
    private readonly long[] vectorAxes = Elements.AxesOf(typeof(T));
    private readonly int rank = typeof(TAccess).GetGenericTypeDefinition() == typeof(BoxedAccess<>) ? 0 : 1;
    private readonly Source rows = typeof(T).IsValueType ? Null : For(typeof(T));

    public ContiguousSource() => RunRank = dtype != null && vectorAxes is [] ? rank : -1;

    public override Node Open(object value, Reader reader)
    {
        Node node = Node.Of(TAccess.Items(value), dtype, rank);
        return vectorAxes is [] ? node
            : rank == 0 ? Node.Of(ref node.First, dtype, vectorAxes)
            : new(ref node.First, dtype, 1 + vectorAxes.Length, node.Length, vectorAxes);
    }

    public override object Clone(object value) => rank == 0 ? value : TAccess.Items(value).ToArray();

    public override ulong TryShare(object value) => dtype == null ? 0 : value switch
    {
        Memory<T> memory => SharedMemory.Share<T>(memory, null, readOnly: false),
        ArraySegment<T> segment => SharedMemory.Share<T>(segment, null, readOnly: false),
        ReadOnlyMemory<T> memory => SharedMemory.Share(memory, null, readOnly: true),
        _ => base.TryShare(value),
    };

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override int CountRun(
        ReadOnlySpan<object?> items, long shortest, long longest, ref long total, ref AddressSpan addresses)
    {
        (int count, long sum, AddressSpan covered) = (0, 0, addresses);
        while (count < items.Length && TryRead(items, count, out ReadOnlySpan<T> row)
            && row.Length >= shortest && row.Length <= longest)
        {
            covered.Cover(ref MemoryMarshal.GetReference(row), row.Length);
            sum += row.Length;
            count++;
        }
        (total, addresses) = (total + sum, covered);
        return count;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override bool TryMeasure(ReadOnlySpan<object?> items, Outline* outline)
    {
        (long total, int longest, int longestRow) = (0, 0, 0);
        for (int i = 0; i < items.Length; i++)
        {
            if (!TryRead(items, i, out ReadOnlySpan<T> row))
            {
                return false;
            }
            total += row.Length;
            if (row.Length > longest)
            {
                (longest, longestRow) = (row.Length, i);
            }
        }
        (outline->Rank, outline->AllExtents[0], outline->AllExtents[1]) = (2, items.Length, longest);
        (outline->LongestRow, outline->TotalLength, outline->RowsFrom, outline->RowsTo) = (longestRow, total, 0, 0);
        outline->UnevenAxes = total == (long)longest * items.Length ? 0u : 1u << 1;
        return longest > 0;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override int CopyPlanes(ReadOnlySpan<object?> items, long height, long width, byte* target, Reader reader)
    {
        long step = rows.RunRank == 1 ? height * width * rows.DeclaredDType!.Value.Size() : 0;
        int count = 0;
        while (step > 0 && count < items.Length && TryRead(items, count, out ReadOnlySpan<T> plane)
            && plane.Length == height
            && rows.CopyRun(AsObjects(plane), width, target + (count * step), reader) == height)
        {
            count++;
        }
        return count;

        static ReadOnlySpan<object?> AsObjects(ReadOnlySpan<T> plane) => MemoryMarshal.CreateReadOnlySpan(
            ref Unsafe.As<T, object?>(ref MemoryMarshal.GetReference(plane)), plane.Length);
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override int JoinRun(ReadOnlySpan<object?> items, byte* values, long start, long room, long* ends)
    {
        int count = 0;
        while (count < items.Length && TryRead(items, count, out ReadOnlySpan<T> row) && row.Length <= room - start)
        {
            CopyTo(row, values, start);
            ends[count++] = start += row.Length;
        }
        return count;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override int PadRun(ReadOnlySpan<object?> items, in Lines lines)
    {
        for (int i = 0; i < items.Length; i++)
        {
            if (!TryRead(items, i, out ReadOnlySpan<T> row) || row.Length > lines.Longest)
            {
                return i;
            }
            lines.Put(i, ref Unsafe.As<T, byte>(ref MemoryMarshal.GetReference(row)), row.Length, Unsafe.SizeOf<T>());
        }
        return items.Length;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override int CopyRun(ReadOnlySpan<object?> items, long length, byte* target, Reader reader)
    {
        nuint bytes = (nuint)length * (nuint)Unsafe.SizeOf<T>();
        return bytes switch
        {
            < 2 => CopyRun<ShortCopy<byte>>(items, length, target, bytes),
            < 4 => CopyRun<ShortCopy<short>>(items, length, target, bytes),
            < 8 => CopyRun<ShortCopy<int>>(items, length, target, bytes),
            < 16 => CopyRun<ShortCopy<long>>(items, length, target, bytes),
            <= 32 => CopyRun<ShortCopy<Vector128<byte>>>(items, length, target, bytes),
            <= 64 => CopyRun<ShortCopy<Vector256<byte>>>(items, length, target, bytes),
            _ => CopyRun<LongCopy>(items, length, target, bytes),
        };
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static int CopyRun<TCopy>(ReadOnlySpan<object?> items, long length, byte* target, nuint bytes)
        where TCopy : struct, ICopy
    {
        for (int i = 0; i < items.Length; i++, target += bytes)
        {
            if (!TryRead(items, i, out ReadOnlySpan<T> row) || row.Length != length)
            {
                return i;
            }
            TCopy.Copy(ref *target, ref Unsafe.As<T, byte>(ref MemoryMarshal.GetReference(row)), bytes);
        }
        return items.Length;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void CopyTo(ReadOnlySpan<T> row, byte* values, long position) =>
        AnyCopy.Copy(values + (position * Unsafe.SizeOf<T>()), row);

    /// <summary>Reads the reference once, since another thread may swap it at any time.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static bool TryRead(ReadOnlySpan<object?> items, int index, out ReadOnlySpan<T> row)
    {
        Prefetch(items, index + PrefetchDistance);
        if (items[index] is object item && TAccess.Matches(item))
        {
            row = TAccess.Items(item);
            return true;
        }
        row = default;
        return false;
    }
}
