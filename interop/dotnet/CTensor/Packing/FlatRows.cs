namespace CTensor;

/// <summary>
/// Pads or joins the usual data, an array of rows of one type that need no cast. For a few rows, the walk that
/// serves all other data would cost more than the copy. Each method gives 0 for any other data.
/// </summary>
internal static unsafe class FlatRows
{
    [ThreadStatic]
    private static (SourceTable? Table, Source? Source) recent;

    public static ulong TryJoin(object? data, DType? asked)
    {
        Outline outline;
        if (data is not object?[] rows || Measure(rows, asked, &outline) is not Source source)
        {
            return 0;
        }
        Collector.Relieve();
        Draft draft;
        Core.Table->OpenRagged(&outline, outline.DType, &draft).Check();
        bool written = false;
        try
        {
            long* ends = draft.Lengths(1);
            written = source.JoinRun(rows, draft.Data, 0, outline.TotalLength, ends) == rows.Length
                && ends[rows.Length - 1] == outline.TotalLength;
            return written ? draft.Rows : 0;
        }
        finally
        {
            if (!written)
            {
                draft.Abandon();
            }
        }
    }

    public static ulong TryPad(object? data, Padding* padding)
    {
        Outline outline;
        if (data is not object?[] rows || padding->Out != 0 || padding->FromPython != 0
            || Measure(rows, Packer.TargetOf(padding), &outline) is not Source source)
        {
            return 0;
        }
        Collector.Relieve();
        Draft draft;
        Core.Table->OpenBatch(&outline, padding, &draft).Check();
        long width = draft.Shape[1];
        bool padsLeft = draft.PadsLeft != 0;
        Filler filler = draft.IsPadded ? default : new(draft.PadElement, draft.DType.Size(), 1, width, padsLeft);
        long longest = outline.Extents[1];
        Lines lines = new(draft.Data, draft.Lengths(1), width, longest, padsLeft, draft.CutsLeft != 0, filler);
        if (!Write(source, rows, lines, &draft))
        {
            return 0;
        }
        if (!draft.IsPadded)
        {
            Core.Table->FinishBatch(&draft, 1).Check();
        }
        return draft.Rows;
    }

    /// <summary>Gives the source of all rows, if they have one whose dtype is the one asked for.</summary>
    private static Source? Measure(object?[] rows, DType? asked, Outline* outline)
    {
        if (rows is not [object first, ..] || SourceOf(first.GetType()) is not { RunRank: 1 } source)
        {
            return null;
        }
        outline->DType = source.DeclaredDType.GetValueOrDefault();
        return (asked ?? outline->DType) == outline->DType && source.TryMeasure(rows, outline) ? source : null;
    }

    private static Source SourceOf(Type type)
    {
        SourceTable table = SourceTable.Current;
        if (recent is (var known, Source last) && known == table && ReferenceEquals(last.Type, type))
        {
            return last;
        }
        Source source = table[type];
        recent = source.IsCollectible ? default : (table, source);
        return source;
    }

    /// <summary>Another thread may have changed the rows, and a Memory may throw.</summary>
    private static bool Write(Source source, object?[] rows, in Lines lines, Draft* draft)
    {
        bool written = false;
        try
        {
            return written = source.PadRun(rows, lines) == rows.Length;
        }
        finally
        {
            if (!written)
            {
                draft->Abandon();
            }
        }
    }
}
