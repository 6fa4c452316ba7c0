using System.Numerics;

namespace CTensor;

/// <summary>Which axes may be uneven.</summary>
internal enum Evenness
{
    AllEven,
    UnevenRows,
    Any,
}

/// <summary>The first pass: visits all of nested data to find its outline, and names the place of any fault.</summary>
internal sealed unsafe class Measurer(Reader reader)
{
    // Larger subtrees are remembered, so that shared rows cannot multiply the work.
    private const int RememberedVisits = 128;

    private readonly long[]?[] firstPlaces = new long[Axes.Limit][];
    private Axes extents;
    private Axes place;
    private Axes numberPlace;
    private Findings found;

    /// <summary>Whether a null stands where a number is due.</summary>
    public bool FoundNullNumbers { get; private set; }

    public bool FoundNumbers => found.NumberRank >= 0;

    /// <summary>What could not be read, if that ended the last measurement.</summary>
    public Refusal? Refused => found.Refused;

    public static Exception TooDeep() =>
        Errors.For(Status.Shape, $"data has more than {Axes.Limit} axes, or contains itself");

    /// <summary>Unless it <paramref name="infers"/> the dtype, elements need have none in common.</summary>
    /// <remarks><paramref name="itemShape"/> fixes the axes from 2 on.</remarks>
    public void Measure(object? data, Evenness evenness, bool infers, out Outline outline, long[]? itemShape = null)
    {
        found = new() { Evenness = evenness, NumberRank = -1, Addresses = AddressSpan.Empty };
        if (itemShape != null)
        {
            (found.Evenness, found.ItemShape) = (Evenness.UnevenRows, Checked(itemShape));
        }
        Unsafe.SkipInit(out outline);
        try
        {
            Examine(data, reader.SourceOf(data, 0), 0);
            int rank = found.NumberRank >= 0 ? found.NumberRank : Math.Max(found.SeenAxes, found.DeclaredRank);
            if (found is { NumberRank: < 0, NullPlaces: not null } && evenness != Evenness.AllEven)
            {
                rank = Math.Max(rank, 2);
            }
            rank = found.ItemShape?.Length + 2 ?? rank;
            extents[found.SeenAxes..Math.Max(rank, 2)].Clear();
            found.ItemShape?.CopyTo(extents[2..]);
            FoundNullNumbers = found.NullPlaces != null && SortOutNulls(found.NullPlaces, rank);
            outline.Rank = rank;
            outline.DType = CommonDType(infers);
            outline.UnevenAxes = found.UnevenAxes;
            outline.LongestRow = found.LongestRow;
            outline.TotalLength = Axes.Has(found.UnevenAxes, 1) ? found.TotalLength : extents[0] * extents[1];
            (outline.RowsFrom, outline.RowsTo) = found.Addresses.To == 0 ? (0, 0) : found.Addresses.Bounds;
            extents[..rank].CopyTo(outline.AllExtents);
        }
        finally
        {
            found.Remembered = null;
        }
    }

    /// <summary>Gives a copy, which no other thread can change.</summary>
    private static long[] Checked(long[] itemShape)
    {
        long[] sizes = [.. itemShape];
        return sizes.Length <= Axes.Limit - 2 && Array.TrueForAll(sizes, size => size >= 0) ? sizes : throw Errors.For(
            Status.Shape,
            $"itemShape is {Axes.Format(sizes)}, but it takes up to {Axes.Limit - 2} sizes, none of them negative");
    }

    private static Exception Mixed(
        ReadOnlySpan<long> here, string kind, ReadOnlySpan<long> there, string expected) =>
        Errors.For(Status.Ragged, $"{Dialect.Name(here)} is {kind}, but {Dialect.Name(there)} is {expected}");

    /// <summary>Gives the length of the value.</summary>
    private long Examine(object? value, Source source, int depth)
    {
        Node node = source.Open(value!, reader);
        if (node.Kind == NodeKind.Invalid)
        {
            throw (found.Refused = Refusal.Of(value!, reader)).At(Dialect.Name(place[..depth]));
        }
        if (node.Kind == NodeKind.Null)
        {
            NoteNull(depth);
            return 0;
        }
        int end = depth + node.Rank;
        if (end > Axes.Limit)
        {
            throw TooDeep();
        }
        for (int axis = depth; axis < end; axis++)
        {
            NoteLength(axis, node.Extent(axis - depth));
            place[axis] = 0;
        }
        if (node.Count == 0)
        {
            NoteDeclared(node.Element ?? source.DeclaredDType, depth + source.DeclaredRank);
        }
        else if (node.Kind == NodeKind.Numbers)
        {
            NoteNumbers(node, end);
        }
        else if (node.Kind == NodeKind.Joined)
        {
            ExamineJoined(node, depth);
        }
        else if (found.Remembered?.Contains(new(value!, depth)) != true)
        {
            long before = found.Visits;
            ExamineItems(node, depth);
            if (found.Visits - before > RememberedVisits && depth > 0)
            {
                (found.Remembered ??= []).Add(new(value!, depth));
            }
            if (found.NullPlaces != null)
            {
                NoteDeclared(source.DeclaredDType, depth + source.DeclaredRank);
            }
        }
        return node.Length;
    }

    private void ExamineItems(in Node node, int depth)
    {
        ReadOnlySpan<object?> items = node.Objects;
        int end = depth + node.Rank;
        found.Visits += items.Length;
        object? previous = this;
        long length = 0, total = 0;
        for (int i = 0; i < items.Length; i++, total += length)
        {
            object? item = items[i];
            if (item == previous)
            {
                continue;
            }
            long position = i;
            for (int axis = node.Rank - 1; axis > 0; axis--)
            {
                (position, place[depth + axis]) = Math.DivRem(position, node.Extent(axis));
            }
            place[depth] = position;
            Source source = reader.SourceOf(item, end);
            length = Examine(item, source, end);

            if (source.RunRank >= 0)
            {
                // Neighbours of the same type show nothing new, unless their length does.
                bool isUneven = source.RunRank == 1 && length > 0 && Axes.Has(found.UnevenAxes, end);
                i += source.CountRun(
                    items[(i + 1)..], isUneven ? 0 : length, isUneven ? extents[end] : length, ref total,
                    ref found.Addresses);
            }
            previous = item;
        }

        // The outermost call ends last.
        found.TotalLength = total;
    }

    private void ExamineJoined(in Node rows, int depth)
    {
        ReadOnlySpan<long> offsets = rows.Offsets;
        int axis = depth + 1 < Axes.Limit ? depth + 1 : throw TooDeep();

        // Past the first row with numbers, and the first of another length, only a longer row shows anything new.
        long longestKnown = -1;
        bool hasNumbers = false;
        for (int i = 1; i < offsets.Length; i++)
        {
            long length = offsets[i] - offsets[i - 1];
            if (length > longestKnown)
            {
                (place[depth], place[axis]) = (i - 1, 0);
                NoteLength(axis, length);
                if (length > 0 && !hasNumbers)
                {
                    NoteNumbers(rows.Select(i - 1), axis + 1);
                    hasNumbers = true;
                }
                longestKnown = hasNumbers && Axes.Has(found.UnevenAxes, axis) ? extents[axis] : -1;
            }
        }
        found.TotalLength = offsets[^1] - offsets[0];
    }

    private void NoteLength(int axis, long length)
    {
        if (axis >= 2 && found.ItemShape is long[] sizes && (axis - 2 >= sizes.Length || sizes[axis - 2] != length))
        {
            throw NotTheItemShape(axis, axis - 2 < sizes.Length ? $"has length {length}" : "is a sequence");
        }
        if (axis == found.SeenAxes)
        {
            if (axis == found.NumberRank)
            {
                throw Mixed(place[..axis], "a sequence", numberPlace[..axis], "a number");
            }
            place[..axis].CopyTo(firstPlaces[axis] ??= new long[axis]);
            extents[found.SeenAxes++] = length;
        }
        else if (length != extents[axis])
        {
            if (!MayBeUneven(axis))
            {
                throw Uneven(axis, length);
            }
            found.UnevenAxes |= 1u << axis;
            if (length > extents[axis])
            {
                extents[axis] = length;
                found.LongestRow = axis == 1 ? place[0] : found.LongestRow;
            }
        }
    }

    private bool MayBeUneven(int axis) =>
        found.Evenness == Evenness.Any || (found.Evenness == Evenness.UnevenRows && axis == 1);

    private void NoteNumbers(in Node node, int depth)
    {
        if (depth < found.ItemShape?.Length + 2)
        {
            throw NotTheItemShape(depth, "is a number");
        }
        if (depth < found.SeenAxes)
        {
            throw Mixed(place[..depth], "a number", firstPlaces[depth], "a sequence");
        }
        if (found.NumberRank < 0)
        {
            found.NumberRank = depth;
            place[..depth].CopyTo(numberPlace);
        }
        found.DTypes |= 1u << (int)node.DType;
        found.Addresses.Cover(ref node.First, node.Count * node.DType.Size());
    }

    /// <summary>What a container's type promises counts only if there are no numbers to show it.</summary>
    private void NoteDeclared(DType? dtype, int rank)
    {
        found.DeclaredRank = rank <= Axes.Limit ? Math.Max(found.DeclaredRank, rank) : throw TooDeep();
        found.DeclaredDTypes |= dtype == null ? 0 : 1u << (int)dtype;
    }

    private void NoteNull(int depth)
    {
        if (depth == 0 || reader.NullValue == null)
        {
            string advice = depth > 0 && reader.Dialect.NullOption is string option
                ? $"; pass {option} to fill in for it"
                : "";
            throw Errors.For(Status.Type, $"{Dialect.Name(place[..depth])} is null{advice}");
        }
        (found.NullPlaces ??= new long[Axes.Limit + 1][])[depth] ??= place[..depth].ToArray();
    }

    /// <summary>Only the rank tells null rows from null numbers. Gives whether there are any of the latter.</summary>
    private bool SortOutNulls(long[]?[] places, int rank)
    {
        for (int axis = 1; axis < rank; axis++)
        {
            if (places[axis] != null && !MayBeUneven(axis))
            {
                string advice = found.ItemShape == null ? $"; use {reader.Dialect.PadCall} to pad" : "";
                throw Errors.For(Status.Type, $"{Dialect.Name(places[axis])} is null, where a row is due{advice}");
            }
            found.UnevenAxes |= places[axis] != null && extents[axis] > 0 ? 1u << axis : 0;
        }
        return places[rank] != null;
    }

    private DType CommonDType(bool infers)
    {
        uint rest = found.DTypes != 0 ? found.DTypes : found.DeclaredDTypes;
        if (rest == 0)
        {
            return FoundNullNumbers ? reader.NullValue!.Value.DType : Elements.NoDType;
        }
        var common = (DType)BitOperations.TrailingZeroCount(rest);
        while ((rest &= rest - 1) != 0)
        {
            Status status = Core.Table->Promote(common, (DType)BitOperations.TrailingZeroCount(rest), &common);
            if (status != Status.Ok && !infers)
            {
                return Elements.NoDType;
            }
            status.Check();
        }
        return common;
    }

    private Exception Uneven(int axis, long length) => Errors.For(
        Status.Ragged,
        $"{Dialect.Name(place[..axis])} has length {length}, but {Dialect.Name(firstPlaces[axis])} has length "
        + $"{extents[axis]}; use {reader.Dialect.PadCall} to pad");

    private Exception NotTheItemShape(int depth, string fault) => Errors.For(
        Status.Shape, $"{Dialect.Name(place[..depth])} {fault}, but itemShape is {Axes.Format(found.ItemShape)}");

    /// <summary>All that starts afresh with each piece of data. The dtypes are sets of bits.</summary>
    private struct Findings
    {
        public Evenness Evenness;
        public long[]? ItemShape;
        public Refusal? Refused;
        public int SeenAxes;
        public int DeclaredRank;
        public int NumberRank;
        public uint UnevenAxes;
        public uint DTypes;
        public uint DeclaredDTypes;
        public long LongestRow;
        public long TotalLength;
        public long Visits;
        public AddressSpan Addresses;
        public long[]?[]? NullPlaces;
        public HashSet<Visit>? Remembered;
    }

    private readonly record struct Visit(object Container, int Depth)
    {
        public bool Equals(Visit other) => Container == other.Container && Depth == other.Depth;

        public override int GetHashCode() => RuntimeHelpers.GetHashCode(Container) + Depth;
    }
}

/// <summary>
/// The addresses that hold all rows, by which the core sees whether they lie in its target. Managed rows count too,
/// since a tensor may wrap their array. The address of one that is not pinned goes stale, which does no harm.
/// </summary>
internal unsafe struct AddressSpan
{
    public nuint From;
    public nuint To;

    public static AddressSpan Empty => new() { From = nuint.MaxValue };

    public readonly (nuint, nuint) Bounds => (From, To);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Cover<T>(ref T first, long count)
    {
        if (count > 0)
        {
            var start = (nuint)Unsafe.AsPointer(ref first);
            (From, To) = (Math.Min(From, start), Math.Max(To, start + (nuint)(count * Unsafe.SizeOf<T>())));
        }
    }
}
