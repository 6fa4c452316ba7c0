namespace CTensor;

/// <summary>The uneven axes above the last one, such as the documents around sentences.</summary>
internal sealed unsafe class OuterRows
{
    private static readonly Function Wrap = new("Ragged");

    private readonly Reader reader;

    // For each axis from 1 up to the last uneven one, where each of its rows starts among the items of the next.
    private readonly List<long>[] offsets;
    private long innermostLength;

    /// <summary>Counts the rows, and narrows the outline to those of the last uneven <paramref name="axis"/>.</summary>
    public OuterRows(Reader reader, object? data, int axis, Outline* outline)
    {
        this.reader = reader;
        offsets = [.. Enumerable.Range(1, axis - 1).Select(_ => new List<long> { 0 })];
        Count(reader.Open(data, 0), 0);
        outline->Extents[axis..].CopyTo(outline->AllExtents[1..]);
        outline->Rank -= axis - 1;
        (outline->AllExtents[0], outline->TotalLength, outline->UnevenAxes) =
            (offsets[^1][^1], innermostLength, 1u << 1);
    }

    /// <summary>Takes the innermost rows over, and gives the whole.</summary>
    public ulong Around(ulong rows)
    {
        foreach (List<long> level in Enumerable.Reverse(offsets))
        {
            rows = Call.To(Wrap).WithTemporary(rows).WithData(level).ToHandle();
        }
        return rows;
    }

    private void Count(scoped in Node node, int depth)
    {
        reader.Copier.Charge(node.Length * sizeof(long));
        for (long i = 0; node.Rank > 0 && i < node.Length; i++)
        {
            Node row = reader.Child(node, i, depth + 1);
            if (depth == offsets.Length)
            {
                innermostLength += row.Length;
                continue;
            }
            offsets[depth].Add(offsets[depth][^1] + row.Length);
            Count(row, depth + 1);
        }
    }
}
