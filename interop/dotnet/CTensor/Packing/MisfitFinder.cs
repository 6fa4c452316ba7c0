namespace CTensor;

/// <summary>Finds why a writer failed, so that the writers need not keep track of their place.</summary>
internal readonly unsafe ref struct MisfitFinder(
    Reader reader, ReadOnlySpan<long> shape, DType dtype, uint cutsLeft, Span<long> place)
{
    private const int Chunk = Stage.Bytes / sizeof(long);

    private readonly ReadOnlySpan<long> shape = shape;
    private readonly Span<long> place = place;

    /// <summary>Names the first number that is kept in a target of this shape, and is out of range.</summary>
    public static Exception Explain(
        Reader reader, object? data, ReadOnlySpan<long> shape, DType dtype, uint cutsLeft = 0) =>
        new MisfitFinder(reader, shape, dtype, cutsLeft, new long[Axes.Limit + 1]).Search(reader.Open(data, 0), 0)
        ?? Errors.For(Status.Runtime, "data changed while it was being read");

    private Exception? Search(scoped in Node node, int depth)
    {
        if (node.Count == 0 || depth + node.Rank > shape.Length || node.Element == dtype)
        {
            return null;
        }
        long kept = node.Rank == 0 ? 1 : Math.Min(node.Length, shape[depth]);
        long first = Axes.Has(cutsLeft, depth) ? node.Length - kept : 0;
        bool isLine = node is { Kind: NodeKind.Numbers, Rank: <= 1 };
        Exception? found = null;
        for (long i = first; found == null && i < first + kept; i += isLine ? Chunk : 1)
        {
            place[depth] = i;
            found = isLine
                ? SearchLine(node.Slice(i, Math.Min(Chunk, first + kept - i)), depth)
                : Search(reader.Child(node, i, depth + 1), depth + 1);
        }
        return found;
    }

    private Exception? SearchLine(scoped in Node line, int depth)
    {
        byte* scratch = stackalloc byte[Stage.Bytes];
        long misfit = 0;
        Status status = Core.Convert(scratch, dtype, ref line.First, line.DType, line.Length, &misfit);
        place[depth] += misfit;
        return status == Status.Ok
            ? null
            : reader.Dialect.Misfit(Dialect.Name(place[..(depth + line.Rank)]), line.Slice(misfit, 1), dtype);
    }
}
