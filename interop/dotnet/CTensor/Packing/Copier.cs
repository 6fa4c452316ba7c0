namespace CTensor;

/// <summary>
/// Reads enumerables that compute their items. Each item is copied whole before the next is asked for, since the
/// enumerable may fill the same buffer again.
/// </summary>
internal sealed class Copier(Reader reader)
{
    private const long LimitWithoutCount = 1 << 30;
    private const int BytesPerObject = 64;

    // Containers that the current item holds twice are copied once, so that shared rows cannot multiply the work.
    private Dictionary<object, object>? copies;
    private long copied;
    private bool mayBeEndless;
    private int depth;

    /// <summary>The bytes that may yet be copied.</summary>
    public long Allowance => mayBeEndless ? LimitWithoutCount - copied : 1L << 62;

    public void Reset() => (copies, copied, mayBeEndless, depth) = (null, 0, false, 0);

    public T[] ReadNumbers<T>(IEnumerable<T> items)
    {
        if (items.TryGetNonEnumeratedCount(out int count))
        {
            Charge((long)count * Unsafe.SizeOf<T>());
            return items.ToArray();
        }
        bool outer = Enter(isCounted: false);
        var numbers = new List<T>();
        foreach (T item in items)
        {
            Charge(Unsafe.SizeOf<T>());
            numbers.Add(item);
        }
        Leave(outer);
        return [.. numbers];
    }

    public Column ReadRows<T>(IEnumerable<T> items)
    {
        bool outer = Enter(items.TryGetNonEnumeratedCount(out int count));
        Column column = reader.Own(new Column(reader, count));
        Filling<T>.Chosen.AddAll(items, column);
        if (depth > 1)
        {
            column.ChargeRest();
        }
        Leave(outer);
        return column;
    }

    /// <summary>Begins to read a collection, and gives what <see cref="Leave"/> takes at its end.</summary>
    public bool Enter(bool isCounted)
    {
        depth = depth < Axes.Limit ? depth + 1 : throw Measurer.TooDeep();
        bool outer = mayBeEndless;
        mayBeEndless |= !isCounted;
        return outer;
    }

    public void Leave(bool outer) => (depth, mayBeEndless) = (depth - 1, outer);

    /// <summary>Copies what the user's code has just computed, which may lie where its last result did.</summary>
    public object? CopyResult(object? value)
    {
        bool outer = Enter(isCounted: true);
        object? copy = CopyItem(value);
        Leave(outer);
        return copy;
    }

    /// <summary>Copies the item that a collection has just given.</summary>
    public object? CopyItem(object? value)
    {
        copies = null;
        object? copy = Copy(value);
        copies = null;
        return copy;
    }

    public void Charge(long bytes)
    {
        long before = copied;
        copied += bytes;
        if (copied > LimitWithoutCount && mayBeEndless)
        {
            throw Errors.For(
                Status.Shape,
                "an enumerable of unknown length gave more than 1 GiB; if it does end, pass it as an array or a list");
        }
        if (copied / LimitWithoutCount > before / LimitWithoutCount
            && copied > GC.GetGCMemoryInfo().TotalAvailableMemoryBytes / 2)
        {
            throw Errors.For(
                Status.Memory, "the copies of an enumerable's items fill half of all memory; pass an array or a list");
        }
    }

    private object? Copy(object? value)
    {
        Charge(BytesPerObject);
        if (value != null && copies?.GetValueOrDefault(value) is object known)
        {
            return known;
        }
        object? plain = value;
        Source source = reader.SourceOf(value, depth);
        while (source is IndirectSource indirect)
        {
            if (plain is Tensor tensor)
            {
                Charge(Math.Min(tensor.Numel, 1L << 56) * tensor.ElementSize);
                return reader.Own(new PinnedBlock(tensor, copies: true));
            }

            // What these give depends on the target, which a field does not know yet. They cannot change.
            if (source is WideNumberSource)
            {
                return plain;
            }
            plain = indirect.Read(plain!, reader);
            if (indirect.IsLazy)
            {
                return plain;
            }
            source = reader.SourceOf(plain, Reader.StandIns);
        }
        Node node = source.Open(plain!, reader);
        if (node.Kind != NodeKind.Objects || node.Count == 0 || plain is IStandIn)
        {
            Charge(node.Count * node.DType.Size());
            return source.Clone(plain!);
        }
        Array copy = CopyItems(node);
        return (copies ??= new(ReferenceEqualityComparer.Instance))[value!] = copy;
    }

    private Array CopyItems(in Node node)
    {
        bool outer = Enter(isCounted: true);
        Span<object?> items = GridSource.NewObjects([node.Length, .. node.Inner], out Array copy);
        for (int i = 0; i < items.Length; i++)
        {
            items[i] = Copy(node.Objects[i]);
        }
        Leave(outer);
        return copy;
    }
}
