namespace CTensor;

/// <summary>
/// Writes the real elements of uneven data, and their lengths, into a draft. If only axis 1 has padding it writes
/// that too; else the core does. Like <see cref="DenseWriter"/>, it gives false at what does not fit.
/// </summary>
internal readonly unsafe ref struct PaddedWriter
{
    private readonly Reader reader;
    private readonly Draft* draft;
    private readonly DenseWriter dense;
    private readonly ReadOnlySpan<long> shape;
    private readonly ReadOnlySpan<long> extents;

    // The last axis that is padded or cut; each item on it is one dense block of `itemBytes`.
    private readonly int lastPadded;
    private readonly long itemBytes;
    private readonly Filler filler;

    public PaddedWriter(Reader reader, ReadOnlySpan<long> extents, Draft* draft)
    {
        this.reader = reader;
        this.extents = extents;
        this.draft = draft;
        shape = draft->Shape;
        dense = new DenseWriter(reader, shape, draft->DType, casts: true);
        lastPadded = extents.Length - 1;
        while (lastPadded > 0 && draft->Lengths(lastPadded) == null && shape[lastPadded] == extents[lastPadded])
        {
            lastPadded--;
        }
        long itemLength = Axes.Product(shape[(lastPadded + 1)..]);
        int size = draft->DType.Size();
        itemBytes = itemLength * size;
        filler = lastPadded == 1 ? new(draft->PadElement, size, itemLength, shape[1], PadsLeft(1)) : default;
    }

    public bool WritesPadding => filler.IsActive;

    /// <summary><paramref name="cell"/> counts the nodes of this depth in the padded shape.</summary>
    public bool Write(scoped in Node node, int depth, long cell)
    {
        if (!node.IsRow(reader) || depth >= extents.Length || node.Length > extents[depth])
        {
            return false;
        }
        long kept = Math.Min(node.Length, shape[depth]);
        if (draft->Lengths(depth) != null)
        {
            draft->Lengths(depth)[cell] = kept;
        }
        else if (node.Length != extents[depth])
        {
            return false;
        }
        long skipped = CutsLeft(depth) ? node.Length - kept : 0;
        long start = (cell * shape[depth]) + (PadsLeft(depth) ? shape[depth] - kept : 0);
        if (depth == lastPadded)
        {
            byte* target = draft->Data + (start * itemBytes);
            bool fits = kept == 0 || (kept == node.Length
                ? dense.WriteItems(node, depth, target)
                : dense.WriteItems(node.Slice(skipped, kept), depth, target));
            filler.FillGap(draft->Data + (cell * shape[depth] * itemBytes), kept);
            return fits;
        }
        return WriteChildren(node.Slice(skipped, kept), depth + 1, start);
    }

    /// <summary>As <see cref="Source.PadRun"/>, and for joined rows, which have no source.</summary>
    private static int PadRun(scoped in Node rows, Source? source, in Lines lines) => source != null
        ? source.PadRun(rows.Objects, lines)
        : PadJoined(ref rows.First, rows.Offsets, rows.DType.Size(), lines);

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static int PadJoined(ref byte first, ReadOnlySpan<long> offsets, int size, Lines lines)
    {
        for (int i = 1; i < offsets.Length; i++)
        {
            long start = offsets[i - 1];
            lines.Put(i - 1, ref Unsafe.Add(ref first, (nint)(start * size)), offsets[i] - start, size);
        }
        return offsets.Length - 1;
    }

    private bool PadsLeft(int axis) => Axes.Has(draft->PadsLeft, axis);

    private bool CutsLeft(int axis) => Axes.Has(draft->CutsLeft, axis);

    private bool WriteChildren(scoped in Node parent, int depth, long cell)
    {
        bool areLines = parent.Rank == 1 && depth + 1 == shape.Length && draft->Lengths(depth) != null;
        for (long i = 0; i < parent.Length;)
        {
            int written = areLines ? WriteLines(parent.Slice(i, parent.Length - i), cell + i) : 0;
            if (written < 0 || (written == 0 && !Write(reader.Child(parent, i, depth), depth, cell + i)))
            {
                return false;
            }
            i += Math.Max(written, 1);
        }
        return true;
    }

    /// <summary>Writes some of the leading rows of the last axis, and counts them; -1 for a misfit.</summary>
    private int WriteLines(scoped in Node rows, long cell)
    {
        Source? source = rows.Kind == NodeKind.Objects ? reader.SourceOf(rows.Objects[0], lastPadded) : null;
        DType? own = rows.Kind == NodeKind.Joined ? rows.DType : source?.RunRank == 1 ? source.DeclaredDType : null;
        if (own is not DType sourceType)
        {
            return 0;
        }
        long width = shape[lastPadded], lineBytes = width * sourceType.Size();
        byte* target = draft->Data + (cell * width * itemBytes);
        if (sourceType == draft->DType)
        {
            return PadRun(rows, source, LinesAt(target, cell, draft->IsPadded ? default : filler));
        }
        if (lineBytes is 0 or > Stage.LongestRow || (draft->IsPadded && !filler.IsActive))
        {
            return 0;
        }

        // Whole lines are cast, gaps included: those are filled afterwards.
        byte* stage = stackalloc byte[Stage.Bytes];
        long staged = Math.Min(rows.Length, Stage.Bytes / lineBytes);
        NativeMemory.Clear(stage, (nuint)(staged * lineBytes));
        Lines lines = LinesAt(stage, cell, filler: default);
        int count = PadRun(rows.Slice(0, staged), source, lines);
        if (Core.Convert(target, draft->DType, ref *stage, sourceType, count * width) != Status.Ok)
        {
            return -1;
        }
        for (int i = 0; i < count; i++)
        {
            filler.FillGap(target + (i * width * itemBytes), lines.Lengths[i]);
        }
        return count;
    }

    private Lines LinesAt(byte* target, long cell, Filler filler) => new(
        target, draft->Lengths(lastPadded) + cell, shape[lastPadded], extents[lastPadded],
        PadsLeft(lastPadded), CutsLeft(lastPadded), filler);
}
