namespace CTensor;

/// <summary>
/// Writes the rows of the last uneven <paramref name="axis"/> end to end. Like <see cref="DenseWriter"/>, it checks
/// all that it copies.
/// </summary>
internal unsafe ref struct RaggedWriter(
    Reader reader, ReadOnlySpan<long> extents, int axis, Outline* innermost, Draft* draft)
{
    private readonly ReadOnlySpan<long> extents = extents;
    private readonly long* ends = draft->Lengths(1);
    private long written;

    public readonly bool IsFull => written == innermost->Extents[0] && End == innermost->TotalLength;

    private readonly long End => written == 0 ? 0 : ends[written - 1];

    public bool Write(scoped in Node node, int depth)
    {
        if (!node.IsRow(reader) || depth + 1 == axis)
        {
            return node.IsRow(reader) && node.Length <= innermost->Extents[0] - written && WriteRows(node);
        }
        long next = 0;
        while (next < node.Length && Write(reader.Child(node, next, depth + 1), depth + 1))
        {
            next++;
        }
        return next == node.Length;
    }

    private bool WriteRows(scoped in Node rows)
    {
        bool areLines = rows.Rank == 1 && axis + 1 == extents.Length;
        if (areLines && rows.Kind == NodeKind.Joined)
        {
            return WriteJoined(rows);
        }
        var dense = new DenseWriter(reader, extents, draft->DType, casts: true);
        long itemBytes = Axes.Product(extents[(axis + 1)..]) * draft->DType.Size();
        for (long last = written + rows.Length; written < last;)
        {
            long i = rows.Length - (last - written), start = End;
            int joined = areLines && rows.Kind == NodeKind.Objects ? JoinLines(rows.Objects[(int)i..]) : 0;
            if (joined == 0)
            {
                Node row = reader.Child(rows, i, axis);
                ends[written] = start + row.Length;
                if (!row.IsRow(reader) || ends[written] > innermost->TotalLength
                    || (row.Length > 0 && !dense.WriteItems(row, axis, draft->Data + (start * itemBytes))))
                {
                    return false;
                }
            }
            written += Math.Max(joined, 1);
        }
        return true;
    }

    private bool WriteJoined(scoped in Node rows)
    {
        ReadOnlySpan<long> offsets = rows.Offsets;
        long start = End, count = offsets[^1] - offsets[0];
        foreach (long end in offsets[1..])
        {
            ends[written++] = start + end - offsets[0];
        }
        byte* target = draft->Data + (start * draft->DType.Size());
        return End <= innermost->TotalLength
            && (count == 0
                || Core.Convert(target, draft->DType, ref rows.Select(0).First, rows.DType, count) == Status.Ok);
    }

    private readonly int JoinLines(scoped ReadOnlySpan<object?> rows) =>
        reader.SourceOf(rows[0], axis) is { RunRank: 1 } source && source.DeclaredDType == draft->DType
            ? source.JoinRun(rows, draft->Data, End, innermost->TotalLength, ends + written)
            : 0;
}
