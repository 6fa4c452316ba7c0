namespace CTensor;

/// <summary>
/// Uneven rows without padding: all their items in one tensor, and where each row starts. Each operation gives what
/// PyTorch gives for each row alone, and <c>dim</c> is 1 by default.
/// </summary>
/// <example><code>Ragged recent = events[.., ^20..].Softmax();</code></example>
public sealed partial class Ragged : Rows<Ragged>
{
    private static readonly Function New = new("Ragged");
    private static readonly Function GetOffsets = new("Ragged.offsets");
    private static readonly Function GetPositions = new("Ragged.positions");
    private static readonly Function GetRowIds = new("Ragged.row_ids");
    private static readonly Function GetInner = new("Ragged.values");
    private static readonly Function GetRaggedRank = new("Ragged.ragged_rank");
    private static readonly Function Divide = new("Ragged.from_lengths");
    private static readonly Function Group = new("group_by");
    private static readonly Function Join = new("cat");
    private static readonly Function Cut = new("windows");

    /// <summary>Shares existing values: row i is <c>values[offsets[i]..offsets[i + 1]]</c>.</summary>
    public Ragged(Tensor values, Tensor offsets)
        : base(Call.To(New).With(values).With(offsets).ToHandle())
    {
    }

    /// <summary>Adds an uneven axis: row i is made of the rows <c>offsets[i]..offsets[i + 1]</c>.</summary>
    public Ragged(Ragged inner, Tensor offsets)
        : base(Call.To(New).With(inner).With(offsets).ToHandle())
    {
    }

    internal Ragged(ulong handle, NativeObject? whole = null)
        : base(handle, whole)
    {
    }

    /// <summary>
    /// The start of each row and the end of the last, as a new int64 tensor. It is disposed as the values are.
    /// </summary>
    public Tensor Offsets => CopyOf(GetOffsets);

    /// <summary>The number of uneven axes. <c>Values</c> lies under all of them.</summary>
    public int RaggedRank => (int)Call.To(GetRaggedRank).With(this).ToLong();

    /// <summary>Shares existing values: the rows take as many of them in turn as the lengths say.</summary>
    /// <param name="values">A tensor, rows or nested data.</param>
    /// <param name="lengths">A tensor, an array or any enumerable of integers.</param>
    public static Ragged FromLengths(object values, object lengths) =>
        Call.To(Divide).WithData(values).WithData(lengths).ToRagged();

    /// <summary>Turns a table into rows: the sorted distinct keys, and each one's values in their order.</summary>
    /// <param name="keys">The key of each value: a tensor, an array or any enumerable of numbers.</param>
    /// <param name="values">A tensor or nested data, with one value for each key along axis 0.</param>
    public static Groups GroupBy(object keys, object values)
    {
        ulong[] pair = Call.To(Group).WithData(keys).WithData(values).ToHandles();
        return new(new Tensor(pair[0]), new Ragged(pair[1]));
    }

    /// <summary>Copies several into one: their rows one after another, or on axis 1 side by side.</summary>
    /// <param name="parts">Rows. On axis 1 also tensors or arrays, with one row for each row or one for all.</param>
    /// <param name="dim">The axis to join.</param>
    public static Ragged Cat(IEnumerable<object> parts, long dim = 0) =>
        Call.To(Join).With(parts).With(dim).ToRagged("use Tensor.Cat()");

    /// <summary>Cuts each row into windows. The tail of a row is kept, as a shorter window.</summary>
    /// <param name="rows">A <see cref="Ragged"/>, a <see cref="Batch"/>, or nested data.</param>
    /// <param name="length">The most items of a window.</param>
    /// <param name="overlap">How many items a window shares with the one before.</param>
    public static Windows Windows(object rows, long length, long overlap = 0)
    {
        ulong[] pair = Call.To(Cut).WithRows(rows).With(length).With(overlap).ToHandles();
        return new(new Ragged(pair[0]), new Tensor(pair[1]));
    }

    /// <summary>The position of each of the values in its row, from 0, as int64.</summary>
    public Tensor Positions() => Call.To(GetPositions).With(this).ToTensor();

    /// <summary>The number of the row of each of the values, as int64: the way back to a table.</summary>
    public Tensor RowIds() => Call.To(GetRowIds).With(this).ToTensor();

    /// <summary>The rows inside all rows, end to end, such as the sentences of documents.</summary>
    public Ragged Inner() => Call.To(GetInner).With(this).ToRagged("use Values");

    /// <summary>Copies the rows into a padded batch. The options are those of <c>Batch.From</c>.</summary>
    public Batch ToBatch(
        Scalar padValue = default, PerAxis? length = null, PerAxis? multipleOf = null, Side side = Side.Right,
        Side? truncate = null, Tensor? @out = null, PerAxis? maxLength = null, DType? dtype = null) =>
        Batch.From(this, dtype, padValue, length, multipleOf, side, truncate, @out, maxLength);

    /// <summary>Gives the values and the offsets.</summary>
    public void Deconstruct(out Tensor values, out Tensor offsets) => (values, offsets) = (Values, Offsets);

    private protected override Ragged Over(ulong handle) => new(handle);
}

/// <summary>The result of cutting rows: <c>var (windows, source) = Ragged.Windows(rows, 512);</c></summary>
public readonly record struct Windows(Ragged Rows, Tensor Source) : IDisposable
{
    /// <summary>The windows of all rows, in order.</summary>
    public Ragged Rows { get; } = Rows;

    /// <summary>The number of the row that each came from, as int64.</summary>
    public Tensor Source { get; } = Source;

    /// <summary>Disposes both.</summary>
    public void Dispose()
    {
        Rows?.Dispose();
        Source?.Dispose();
    }
}

/// <summary>The result of grouping: <c>var (users, items) = Ragged.GroupBy(userIds, itemIds);</c></summary>
public readonly record struct Groups(Tensor Keys, Ragged Rows) : IDisposable
{
    /// <summary>The distinct keys, in ascending order.</summary>
    public Tensor Keys { get; } = Keys;

    /// <summary>The values of each key.</summary>
    public Ragged Rows { get; } = Rows;

    /// <summary>Disposes both.</summary>
    public void Dispose()
    {
        Keys?.Dispose();
        Rows?.Dispose();
    }
}
