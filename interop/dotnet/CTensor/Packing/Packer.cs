using System.Numerics;

namespace CTensor;

/// <summary>
/// Turns nested C# data into tensors: it measures the data, the core makes room, and a writer copies the rows.
/// Each method gives a handle that its caller owns.
/// </summary>
internal static unsafe class Packer
{
    public static ulong Dense(object? data, DType? asked, Scalar? nullValue = null, Dialect? dialect = null)
    {
        asked?.Checked();
        using Reader reader = Reader.Begin(asked, nullValue, dialect);
        return Dense(reader, data);
    }

    /// <summary>The dtype is the reader's target.</summary>
    public static ulong Dense(Reader reader, object? data)
    {
        Source source = reader.SourceOf(data, 0);
        object? plain = source is IndirectSource indirect ? reader.StandInFor(data!, indirect) : data;
        return plain is Column column && column.TryTake(reader.Target) is not 0 and var taken ? taken
            : TryInOnePass(reader, data, reader.Target) is not 0 and var written ? written
            : InTwoPasses(reader, data, reader.Target);
    }

    [MethodImpl(MethodImplOptions.NoInlining)] // its large frame would slow the usual way
    private static ulong InTwoPasses(Reader reader, object? data, DType? asked)
    {
        reader.Measurer.Measure(data, Evenness.AllEven, infers: asked == null, out Outline outline);
        DType dtype = asked ?? (outline.DType == Elements.NoDType ? DType.Float32 : outline.DType);
        PrepareNulls(reader, dtype);
        ulong handle = TryWrite(reader, data, outline.Extents, dtype, casts: true);
        return handle != 0 ? handle : throw MisfitFinder.Explain(reader, data, outline.Extents, dtype);
    }

    /// <summary>Copies adjacent numbers. Gives 0 if one is out of range.</summary>
    public static ulong TryLine(Node line, DType dtype)
    {
        Collector.Relieve();
        Core.TryEmpty(dtype.Checked(), [line.Length], out ulong handle, out byte* target).Check();
        if (Core.Convert(target, dtype, ref line.First, line.DType, line.Length) == Status.Ok)
        {
            return handle;
        }
        Core.Release(handle);
        return 0;
    }

    public static ulong Padded(
        object? data, Padding* padding, Scalar? nullValue, long[]? itemShape = null, Dialect? dialect = null)
    {
        if (itemShape == null && FlatRows.TryPad(data, padding) is not 0 and var handle)
        {
            return handle;
        }
        using Reader reader = Reader.Begin(TargetOf(padding), nullValue, dialect);
        return Padded(reader, data, padding, itemShape);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static ulong Padded(Reader reader, object? data, Padding* padding, long[]? itemShape)
    {
        if (itemShape != null)
        {
            RequireOnlyAxis1(padding->Dim, itemShape.Length + 2);
        }
        if (data is NativeObject rows and not Fields && (rows is not Tensor || itemShape == null))
        {
            RequireItems(rows, itemShape);
            ulong batch;
            Core.Table->Pad(rows.Handle, padding, &batch).Check();
            GC.KeepAlive(rows);
            return batch;
        }
        bool infers = padding->DType.Kind == ValueKind.None && padding->Out == 0;
        Outline outline;
        reader.Measurer.Measure(data, Evenness.Any, infers, out outline, itemShape);
        Draft draft;
        Core.Table->OpenBatch(&outline, padding, &draft).Check();
        var writer = new PaddedWriter(reader, outline.Extents, &draft);
        try
        {
            PrepareNulls(reader, draft.DType);
            if (outline.Extents[0] > 0 && !writer.Write(reader.Open(data, 0), 0, 0))
            {
                throw MisfitFinder.Explain(reader, data, draft.Shape, draft.DType, draft.CutsLeft);
            }
        }
        catch
        {
            draft.Abandon();
            throw;
        }
        if (!draft.IsPadded)
        {
            Core.Table->FinishBatch(&draft, writer.WritesPadding ? 1 : 0).Check();
        }
        return draft.Rows;
    }

    public static ulong Ragged(
        object? data, DType? asked, Scalar? nullValue = null, long[]? itemShape = null, Dialect? dialect = null)
    {
        if (itemShape == null && FlatRows.TryJoin(data, asked?.Checked()) is not 0 and var handle)
        {
            return handle;
        }
        using Reader reader = Reader.Begin(asked?.Checked(), nullValue, dialect);
        return Ragged(reader, data, itemShape);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static ulong Ragged(Reader reader, object? data, long[]? itemShape)
    {
        Outline outline;
        reader.Measurer.Measure(data, Evenness.Any, infers: reader.Target == null, out outline, itemShape);
        int lastUneven = Math.Max(BitOperations.Log2(outline.UnevenAxes), 1);
        Outline innermost = outline;
        OuterRows? outer = lastUneven > 1 ? new(reader, data, lastUneven, &innermost) : null;
        Draft draft;
        Core.Table->OpenRagged(&innermost, reader.Target ?? Elements.NoDType, &draft).Check();
        try
        {
            PrepareNulls(reader, draft.DType);
            var writer = new RaggedWriter(reader, outline.Extents, lastUneven, &innermost, &draft);
            if (outline.Extents[0] > 0 && !(writer.Write(reader.Open(data, 0), 0) && writer.IsFull))
            {
                throw MisfitFinder.Explain(reader, data, outline.Extents, draft.DType);
            }
        }
        catch
        {
            draft.Abandon();
            throw;
        }
        return outer?.Around(draft.Rows) ?? draft.Rows;
    }

    /// <summary>The result may refer to <paramref name="room"/>, which is on the caller's stack.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static Padding PaddingOf(
        DType? dtype, Scalar padValue, PerAxis? length, PerAxis? multipleOf, Side side, Side? truncate, Tensor? target,
        PerAxis? maxLength, PerAxis? dim, PaddingRoom* room)
    {
        Padding padding = default;
        (padding.DType, padding.PadValue) = (Value.Of(dtype?.Checked()), padValue.Value);
        dim?.Encode(&padding.Dim, &room->Dims);
        length?.Encode(&padding.Length, &room->Lengths);
        maxLength?.Encode(&padding.MaxLength, &room->MaxLengths);
        multipleOf?.Encode(&padding.MultipleOf, &room->Multiples);

        // ct_side has 0 for the default.
        (padding.Side, padding.Truncate, padding.Out) = ((int)side + 1, (int?)truncate + 1 ?? 0, target?.Handle ?? 0);
        return padding;
    }

    public static long[]? SizesOf(PerAxis? option) => option is PerAxis sizes ? [.. sizes] : null;

    public static DType? TargetOf(Padding* padding) =>
        padding->DType.Kind != ValueKind.None ? (DType)padding->DType.Bits
        : padding->Out != 0 ? Core.Describe(padding->Out, out _).DType
        : null;

    /// <summary>Holds rows that the core has already against an item shape.</summary>
    public static void RequireItems(NativeObject rows, long[]? itemShape)
    {
        if (itemShape == null || rows is not (Batch or CTensor.Ragged))
        {
            return;
        }
        using Ragged? unpadded = (rows as Batch)?.ToRagged();
        long[]? own = (unpadded ?? (Ragged)rows).ItemShape;
        if (own == null || !own.AsSpan().SequenceEqual(itemShape))
        {
            string found = own == null ? "are uneven" : $"have shape {Axes.Format(own)}";
            throw Errors.For(Status.Shape, $"the rows' items {found}, but itemShape is {Axes.Format(itemShape)}");
        }
    }

    private static void RequireOnlyAxis1(Value dim, int rank)
    {
        ReadOnlySpan<long> axes = dim.Kind == ValueKind.Ints ? new((long*)dim.Bits, dim.Count) : new(&dim.Bits, 1);
        foreach (long axis in axes)
        {
            if (dim.Kind != ValueKind.None && (axis < 0 ? axis + rank : axis) > 1)
            {
                throw Errors.For(Status.Value, "itemShape fixes the axes after 1, so dim cannot name one of them");
            }
        }
    }

    /// <summary>
    /// Most data is even and of one dtype, so its first element tells all, and it need be read only once.
    /// Gives 0 otherwise; the measurer then finds the dtype or names the fault.
    /// </summary>
    private static ulong TryInOnePass(Reader reader, object? data, DType? dtype)
    {
        Unsafe.SkipInit(out Axes shape);
        int rank = 0;
        for (Node node = reader.Open(data, 0); ; node = reader.Open(node.Objects[0], rank))
        {
            if (node.Count == 0 || node.Kind == NodeKind.Joined || rank + node.Rank > Axes.Limit)
            {
                return 0;
            }
            for (int axis = 0; axis < node.Rank; axis++)
            {
                shape[rank++] = node.Extent(axis);
            }
            if (node.Kind == NodeKind.Numbers)
            {
                return TryWrite(reader, data, shape[..rank], dtype ?? node.DType, casts: dtype != null, isGuess: true);
            }
        }
    }

    private static ulong TryWrite(
        Reader reader, object? data, ReadOnlySpan<long> shape, DType dtype, bool casts, bool isGuess = false)
    {
        Status status = Core.TryEmpty(dtype, shape, out ulong handle, out byte* target);
        if (status != Status.Ok && isGuess)
        {
            return 0;
        }
        status.Check();
        bool written = false;
        try
        {
            written = shape.Contains(0)
                || new DenseWriter(reader, shape, dtype, casts).Write(reader.Open(data, 0), 0, target);
            return written ? handle : 0;
        }
        finally
        {
            if (!written)
            {
                Core.Release(handle);
            }
        }
    }

    /// <summary>The value for nulls must fit as padding must, so the core judges it as that of a batch.</summary>
    private static void PrepareNulls(Reader reader, DType dtype)
    {
        if (!reader.Measurer.FoundNullNumbers)
        {
            return;
        }
        var outline = new Outline { Rank = 2, DType = dtype };
        var padding = new Padding { PadValue = reader.NullValue!.Value.Value };
        Draft draft;
        if (Core.Table->OpenBatch(&outline, &padding, &draft) is not Status.Ok and var status)
        {
            Dialect words = reader.Dialect;
            throw Errors.For(status, $"{words.NullOption} {reader.NullValue} does not fit {words.NameOf(dtype)}");
        }
        draft.Abandon();
        reader.NullElement = draft.PadElement;
    }
}

/// <summary>Room for the options of a batch that have one number for each axis.</summary>
#pragma warning disable CS0649 // they are written through pointers
internal struct PaddingRoom
{
    public Axes Dims;
    public Axes Lengths;
    public Axes MaxLengths;
    public Axes Multiples;
}
