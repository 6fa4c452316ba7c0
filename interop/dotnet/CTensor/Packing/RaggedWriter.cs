namespace CTensor;

/// <summary>Writes rows end to end. Like <see cref="DenseWriter"/>, it checks all that it copies.</summary>
internal readonly unsafe ref struct RaggedWriter(Reader reader, Outline* outline, Draft* draft)
{
    public bool Write(scoped in Node rows)
    {
        ReadOnlySpan<long> extents = outline->Extents;
        if (rows.Rank == 0 || rows.Length != extents[0])
        {
            return false;
        }
        var dense = new DenseWriter(reader, extents, draft->DType, casts: true);
        long itemBytes = Axes.Product(extents[2..]) * draft->DType.Size(), total = outline->TotalLength, end = 0;
        long* ends = draft->Lengths(1);
        bool areLines = rows is { Kind: NodeKind.Objects, Rank: 1 } && extents.Length == 2;
        for (long i = 0; i < rows.Length; end = ends[i - 1])
        {
            int joined = areLines ? JoinLines(rows.Objects[(int)i..], end, ends + i) : 0;
            if (joined == 0)
            {
                Node row = reader.Child(rows, i, 1);
                ends[i] = end + row.Length;
                if (!row.IsRow(reader) || ends[i] > total
                    || (row.Length > 0 && !dense.WriteItems(row, 1, draft->Data + (end * itemBytes))))
                {
                    return false;
                }
            }
            i += Math.Max(joined, 1);
        }
        return end == total;
    }

    private int JoinLines(scoped ReadOnlySpan<object?> rows, long start, long* ends) =>
        reader.SourceOf(rows[0], 1) is { RunRank: 1 } source && source.DeclaredDType == draft->DType
            ? source.JoinRun(rows, draft->Data, start, outline->TotalLength, ends)
            : 0;
}
