namespace CTensor;

/// <summary>Short rows are gathered in a buffer that stays in the first-level cache, and cast together.</summary>
internal static class Stage
{
    public const int Bytes = 8192;
    public const int LongestRow = 512;
}

/// <summary>
/// Writes nested data into contiguous memory of a given shape. It trusts no earlier pass: each method checks
/// what it copies, and gives false at the first thing that does not fit.
/// </summary>
internal readonly unsafe ref struct DenseWriter(Reader reader, ReadOnlySpan<long> shape, DType dtype, bool casts)
{
    private readonly ReadOnlySpan<long> shape = shape;

    /// <summary>Writes a node that fills the axes from <paramref name="depth"/> on.</summary>
    public bool Write(scoped in Node node, int depth, byte* target) =>
        (node.Rank == 0 || (depth < shape.Length && node.Length == shape[depth])) && WriteItems(node, depth, target);

    /// <summary>As <see cref="Write"/>, but the caller has checked that the node's length has room.</summary>
    public bool WriteItems(scoped in Node node, int depth, byte* target)
    {
        int end = depth + node.Rank;
        if (end > shape.Length || (node.Rank > 1 && !node.Inner.SequenceEqual(shape[(depth + 1)..end])))
        {
            return false;
        }
        if (node.Kind == NodeKind.Objects)
        {
            return WriteObjects(node.Objects, end, target);
        }
        if (node.Kind == NodeKind.Joined)
        {
            return WriteJoined(node, end, target);
        }
        if (node.Kind == NodeKind.Null && end == shape.Length && reader.NullElement is long element)
        {
            NativeMemory.Copy(&element, target, (nuint)dtype.Size());
            return true;
        }
        return node.Kind == NodeKind.Numbers && end == shape.Length && (node.DType == dtype || casts)
            && Core.Convert(target, dtype, ref node.First, node.DType, node.Count) == Status.Ok;
    }

    private bool WriteJoined(scoped in Node rows, int depth, byte* target)
    {
        long written = 0, step = Axes.Product(shape[depth..]) * dtype.Size();
        while (written < rows.Length && Write(rows.Select(written), depth, target + (written * step)))
        {
            written++;
        }
        return written == rows.Length;
    }

    private bool WriteObjects(scoped ReadOnlySpan<object?> items, int depth, byte* target)
    {
        long count = Axes.Product(shape[depth..]);
        long step = count * dtype.Size();
        while (!items.IsEmpty && count > 0)
        {
            Source.Prefetch(items, 1);
            object? item = items[0];
            Source source = reader.SourceOf(item, depth);
            bool isRun = source.RunRank == shape.Length - depth;
            int written = source.DeclaredDType != dtype ? (isRun ? CastRun(source, items, count, target) : 0)
                : isRun ? source.CopyRun(items, count, target, reader)
                : depth + 2 == shape.Length ? source.CopyPlanes(items, shape[depth], shape[depth + 1], target, reader)
                : 0;
            if (written < 0)
            {
                return false;
            }
            if (written == 0)
            {
                if (!Write(source.Open(item!, reader), depth, target))
                {
                    return false;
                }
                written = 1;
            }
            items = items[written..];
            target += written * step;
        }
        return true;
    }

    /// <summary>Counts the rows that it wrote, or gives -1 for a number out of range.</summary>
    private int CastRun(Source source, scoped ReadOnlySpan<object?> items, long length, byte* target)
    {
        DType sourceType = source.DeclaredDType.GetValueOrDefault();
        long rowBytes = length * sourceType.Size();
        if (!casts || rowBytes > Stage.LongestRow)
        {
            return 0;
        }
        byte* stage = stackalloc byte[Stage.Bytes];
        items = items[..Math.Min(items.Length, Stage.Bytes / (int)rowBytes)];
        int rows = source.CopyRun(items, length, stage, reader);
        return Core.Convert(target, dtype, ref *stage, sourceType, rows * length) == Status.Ok ? rows : -1;
    }
}
