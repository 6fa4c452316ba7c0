namespace CTensor;

/// <summary>
/// Pads the usual data, an array of rows of one type that need no cast. For a few rows, the walk that serves all
/// other data would cost more than the copy.
/// </summary>
internal static unsafe class FlatRows
{
    [ThreadStatic]
    private static Source? recent;

    /// <summary>Gives 0 for any other data.</summary>
    public static ulong TryPad(object? data, Padding* padding)
    {
        if (data is not object?[] { Length: > 0 } rows || rows[0] is not object first || padding->Out != 0
            || padding->FromPython != 0 || SourceOf(first.GetType()) is not { RunRank: 1 } source)
        {
            return 0;
        }
        Outline outline;
        outline.DType = source.DeclaredDType.GetValueOrDefault();
        bool isCast = padding->DType.Kind != ValueKind.None && padding->DType.Bits != (long)outline.DType;
        if (isCast || !source.TryMeasure(rows, &outline))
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

    private static Source SourceOf(Type type)
    {
        if (recent is Source known && ReferenceEquals(known.Type, type))
        {
            return known;
        }
        Source source = Source.For(type);
        recent = source.IsCollectible ? null : source;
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
