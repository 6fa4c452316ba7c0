using System.Buffers;
using System.Collections.Immutable;

namespace CTensor;

/// <summary>
/// Items that are copied as they come: those of a lazy collection, or one field of records. Numbers and rows of one
/// dtype lie end to end in a tensor, which becomes the result if nothing is left to pad or cast. From the first item
/// of another kind on, each is an object of its own.
/// </summary>
/// <param name="reader">Reads the items that are not plain rows.</param>
/// <param name="expected">How many items there will be, or 0 if that is not known.</param>
internal unsafe class Column(Reader reader, long expected) : IStandIn, IDisposable
{
    private const int FirstBytes = 256;
    private const int MostBytesToQuadruple = 1 << 16;

    private static readonly Type[] RowStructs =
        [typeof(Memory<>), typeof(ReadOnlyMemory<>), typeof(ArraySegment<>), typeof(ImmutableArray<>)];

    private ulong handle;
    private byte* data;
    private long room;
    private long charged;
    private DType dtype;
    private long count;

    // The axes of one item while all are alike: none for numbers. Only the first may differ, in plain rows.
    private int rank;
    private long width;
    private long[]? itemShape;
    private long itemBytes;

    // The items that the typed methods may add without a look at anything else. It is 0 unless all are alike.
    private long capacity;
    private long[]? offsets;
    private List<object?>? objects;

    public long Count => objects?.Count ?? count;

    /// <summary>The dtype of all items, and the axes of each; null if they differ, or there is none.</summary>
    public (DType DType, int Rank)? Uniform => objects == null && count > 0 ? (dtype, rank) : null;

    public Node Node => objects != null ? Node.Of<object?>(CollectionsMarshal.AsSpan(objects), null)
        : count == 0 ? Node.Of<object?>([], null)
        : Numbers;

    protected Reader Reader => reader;

    protected long Expected => expected;

    private ReadOnlySpan<long> ItemShape => rank == 1 ? new ReadOnlySpan<long>(ref width) : itemShape;

    private Node Numbers => offsets == null
        ? new(ref *data, dtype, rank + 1, count, ItemShape)
        : Node.Joined(ref *data, dtype, offsets.AsSpan(0, (int)count + 1));

    private long UsedBytes => offsets == null ? count * itemBytes : offsets[count] * dtype.Size();

    /// <summary>The element type of a row that has a typed method; else null.</summary>
    public static Type? RowElement(Type type) =>
        (type.IsSZArray || type.Is(typeof(List<>)) || RowStructs.Any(type.Is))
        && SourceTable.ItemType(type) is Type element && Elements.Find(element) != null
            ? element
            : null;

    /// <summary>Adds a number or a vector. A column takes those of one type by this method, or none.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void AddNumber<T>(T number)
        where T : unmanaged
    {
        long index = count;
        if (index < capacity)
        {
            ((T*)data)[index] = number;
            count = index + 1;
        }
        else
        {
            AddSlowly(number);
        }
    }

    /// <summary>A column takes rows of one type by the typed methods, or none.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void AddArray<T>(T[]? row)
        where T : unmanaged
    {
        if (row != null && ArrayAccess<T>.Matches(row))
        {
            AddRow(ArrayAccess<T>.Items(row));
        }
        else
        {
            AddObject(row);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void AddList<T>(List<T>? row)
        where T : unmanaged
    {
        if (row != null && ListAccess<T>.Matches(row))
        {
            AddRow<T>(CollectionsMarshal.AsSpan(row));
        }
        else
        {
            AddObject(row);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void AddStruct<TRow, T>(TRow row)
        where TRow : struct
        where T : unmanaged => AddRow<T>(
        typeof(TRow) == typeof(Memory<T>) ? Unsafe.As<TRow, Memory<T>>(ref row).Span
        : typeof(TRow) == typeof(ReadOnlyMemory<T>) ? Unsafe.As<TRow, ReadOnlyMemory<T>>(ref row).Span
        : typeof(TRow) == typeof(ArraySegment<T>) ? Unsafe.As<TRow, ArraySegment<T>>(ref row).AsSpan()
        : Unsafe.As<TRow, ImmutableArray<T>>(ref row).AsSpan());

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void AddRow<T>(ReadOnlySpan<T> row)
        where T : unmanaged
    {
        long index = count;
        if (index < capacity && row.Length == width)
        {
            AnyCopy.Copy(data + (index * itemBytes), row);
            count = index + 1;
        }
        else if (objects == null && offsets is long[] bounds && index + 1 < bounds.Length
            && bounds[index] is var start && (start + row.Length) * sizeof(T) <= room)
        {
            (bounds[index + 1], count) = (start + row.Length, index + 1);
            AnyCopy.Copy(data + (start * sizeof(T)), row);
        }
        else
        {
            AddSlowly(row);
        }
    }

    /// <summary>Adds anything, also what cannot be read: the measurer will name its place.</summary>
    public void Add(object? item)
    {
        Source source = reader.SourceOf(item, Reader.StandIns);
        if (objects == null && item is Tensor tensor && tensor.Numel <= int.MaxValue)
        {
            using var block = new PinnedBlock(tensor);
            if (TryAppend(block.Node))
            {
                return;
            }
        }
        else if (objects == null && source is not IndirectSource && TryAppend(source.Open(item!, reader)))
        {
            return;
        }
        AddObject(item);
    }

    /// <summary>Makes room for all numbers at once, in a new column.</summary>
    public Span<T> Reserve<T>(int length)
        where T : unmanaged
    {
        (dtype, itemBytes) = (Elements.Of<T>(), sizeof(T));
        Allocate(length).Check();
        count = length;
        return new(data, length);
    }

    /// <summary>Gives the tensor's handle away if it holds just these items, in the dtype asked for. Else 0.</summary>
    public ulong TryTake(DType? asked)
    {
        if (objects != null || offsets != null || count == 0 || count != capacity || (asked ?? dtype) != dtype)
        {
            return 0;
        }
        ulong taken = handle;
        (handle, count, capacity) = (0, 0, 0);
        return taken;
    }

    /// <summary>Counts all that was copied against the copier's limits.</summary>
    public void ChargeRest() => reader.Copier.Charge(Math.Max(UsedBytes - charged, 0));

    public virtual void Dispose()
    {
        if (handle != 0)
        {
            Core.Release(handle);
        }
        if (offsets != null)
        {
            ArrayPool<long>.Shared.Return(offsets);
        }
        (handle, offsets, count, capacity) = (0, null, 0, 0);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void AddSlowly<T>(T number)
        where T : unmanaged
    {
        (DType? own, long[] axes) = Elements.Stored<T>();
        if (objects != null || !TryAppend(Node.Of(ref Unsafe.As<T, byte>(ref number), own, axes)))
        {
            AddObject(number);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void AddSlowly<T>(ReadOnlySpan<T> row)
        where T : unmanaged
    {
        if (objects != null || !TryAppend(Node.Of(row, Elements.Of<T>())))
        {
            AddObject(row.ToArray());
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void AddObject(object? item)
    {
        if (objects == null)
        {
            reader.Copier.Charge(count * sizeof(long));
            (objects, capacity) = ([], 0);
            for (long index = 0; index < count; index++)
            {
                objects.Add(new Item(this, index));
            }
        }
        objects.Add(reader.Copier.CopyItem(item));
    }

    private bool TryAppend(scoped in Node item)
    {
        if (item.Kind != NodeKind.Numbers || item.Rank >= Axes.Limit)
        {
            return false;
        }
        long bytes = item.Count * item.DType.Size();
        if (count == 0)
        {
            (dtype, rank, width, itemBytes) = (item.DType, item.Rank, item.Length, bytes);
            itemShape = rank > 1 ? [width, .. item.Inner] : null;
        }
        else if (item.DType != dtype || item.Rank != rank
            || (rank > 1 && (item.Length != width || !item.Inner.SequenceEqual(ItemShape[1..]))))
        {
            return false;
        }
        if (offsets == null ? item.Length != width : count + 1 == offsets.Length)
        {
            GrowOffsets();
        }
        long used = UsedBytes;
        if (offsets == null ? count == capacity : used + bytes > room)
        {
            Grow(used, bytes);
        }
        AnyCopy.Copy(ref data[used], ref item.First, (nuint)bytes);
        count++;
        if (offsets != null)
        {
            offsets[count] = offsets[count - 1] + item.Length;
        }
        return true;
    }

    private void GrowOffsets()
    {
        long length = Math.Max(expected + 1, 2 * (count + 1));
        reader.Copier.Charge(count * sizeof(long));
        long[] grown = ArrayPool<long>.Shared.Rent((int)Math.Min(length, Array.MaxLength));
        for (long index = 0; index <= count; index++)
        {
            grown[index] = offsets?[index] ?? index * width;
        }
        if (offsets != null)
        {
            ArrayPool<long>.Shared.Return(offsets);
        }
        (offsets, capacity) = (grown, 0);
    }

    /// <summary>
    /// Makes room for one more item at least, and for all that are expected if they are like those so far.
    /// </summary>
    private void Grow(long used, long bytes)
    {
        ulong old = handle;
        byte* oldData = data;
        long needed = used + bytes, unit = offsets == null ? Math.Max(itemBytes, 1) : dtype.Size();
        long least = offsets == null ? (count + 1) * unit : needed;
        reader.Copier.Charge(least - charged);
        charged = least;
        long grown = Math.Max(FirstBytes, least * (least < MostBytesToQuadruple ? 4 : 2));
        long length = Math.Max(least, Math.Min(grown, least + reader.Copier.Allowance)) / unit;
        double guess = offsets == null ? expected : Math.Max(length, 2.0 * expected * needed / (count + 1) / unit);

        // One long item among the first must not make a refusal out of data that fits.
        if (expected <= count || Allocate((long)Math.Min(guess, 1L << 62)) != Status.Ok)
        {
            Allocate(length).Check();
        }
        if (old != 0)
        {
            NativeMemory.Copy(oldData, data, (nuint)used);
            Core.Release(old);
        }
    }

    /// <summary>Replaces the tensor by one of so many items, or elements if the items are uneven.</summary>
    private Status Allocate(long length)
    {
        Unsafe.SkipInit(out Axes shape);
        shape[0] = length;
        ItemShape.CopyTo(shape[1..]);
        ReadOnlySpan<long> axes = shape[..(offsets == null ? rank + 1 : 1)];
        Status status = Core.TryEmpty(dtype, axes, out ulong made, out byte* first);
        if (status == Status.Ok)
        {
            data = first;
            (handle, room, capacity) = (made, Axes.Product(axes) * dtype.Size(), offsets == null ? length : 0);
        }
        return status;
    }

    private sealed class Item(Column column, long index) : IStandIn
    {
        public Node Node => column.Numbers.Select(index);
    }
}
