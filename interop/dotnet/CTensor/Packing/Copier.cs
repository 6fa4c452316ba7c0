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

    public T[] ReadNumbers<T>(IEnumerable<T> items)
    {
        if (items.TryGetNonEnumeratedCount(out int count))
        {
            Charge((long)count * Unsafe.SizeOf<T>());
            return items.ToArray();
        }
        return Read(items, Unsafe.SizeOf<T>(), static item => item);
    }

    public object?[] ReadRows<T>(IEnumerable<T> items) => Read(items, IntPtr.Size, item =>
    {
        copies = null;
        return Copy(item);
    });

    private TCopy[] Read<T, TCopy>(IEnumerable<T> items, int bytesPerItem, Func<T, TCopy> copy)
    {
        bool outer = mayBeEndless;
        mayBeEndless |= !items.TryGetNonEnumeratedCount(out int count);
        Descend();
        var read = new List<TCopy>(Math.Min(count, 1 << 20));
        foreach (T item in items)
        {
            Charge(bytesPerItem);
            read.Add(copy(item));
        }
        (depth, mayBeEndless) = (depth - 1, outer);
        return [.. read];
    }

    private object? Copy(object? value)
    {
        Charge(BytesPerObject);
        if (value is Tensor tensor)
        {
            Charge(Math.Min(tensor.Numel, 1L << 56) * tensor.ElementSize);
            return reader.Pin(tensor, copies: true);
        }
        Source source = reader.SourceOf(value, depth);
        if (source is IndirectSource { IsLazy: true } lazy)
        {
            return reader.StandInFor(value!, lazy);
        }
        if (value != null && copies?.GetValueOrDefault(value) is object known)
        {
            return known;
        }
        object? plain = value;
        while (source is IndirectSource indirect)
        {
            plain = indirect.Read(plain!, reader);
            source = reader.SourceOf(plain, Reader.StandIns);
        }
        Node node = source.Open(plain!, reader);
        if (node.Kind != NodeKind.Objects || node.Count == 0)
        {
            Charge(node.Count * node.DType.Size());
            return source.Clone(plain!);
        }
        Array copy = CopyItems(node);
        return (copies ??= new(ReferenceEqualityComparer.Instance))[value!] = copy;
    }

    private Array CopyItems(in Node node)
    {
        Descend();
        Span<object?> items = GridSource.NewObjects([node.Length, .. node.Inner], out Array copy);
        for (int i = 0; i < items.Length; i++)
        {
            items[i] = Copy(node.Objects[i]);
        }
        depth--;
        return copy;
    }

    private void Descend() => depth = depth < Axes.Limit ? depth + 1 : throw Measurer.TooDeep();

    private void Charge(long bytes)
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
}
