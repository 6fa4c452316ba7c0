namespace CTensor;

/// <summary>Uneven rows without padding: all their items in one tensor, and where each row starts.</summary>
public sealed partial class Ragged : Rows<Ragged>
{
    private static readonly Function New = new("Ragged");
    private static readonly Function GetOffsets = new("Ragged.offsets");
    private static readonly Function GetPositions = new("Ragged.positions");
    private static readonly Function Join = new("cat");
    private static readonly Function Cut = new("windows");

    /// <summary>Shares existing values: row i is <c>values[offsets[i]..offsets[i + 1]]</c>.</summary>
    public Ragged(Tensor values, Tensor offsets)
        : base(Call.To(New).With(values).With(offsets).ToHandle())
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

    /// <summary>Copies the rows of several into one.</summary>
    public static Ragged Cat(IEnumerable<Ragged> parts)
    {
        ArgumentNullException.ThrowIfNull(parts);
        Ragged[] all = [.. parts];
        return new(Call.To(Join).With(all).ToHandle());
    }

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
