namespace CTensor;

// An index that takes one row, or one item of each row, leaves no uneven axis. So its type tells that of the result.
public sealed partial class Ragged
{
    private const string UseGet = "use Get()", UseGetTensor = "use GetTensor(), or pass one position as an integer";

    /// <summary>One row, as a view. A negative number counts from the end.</summary>
    public new Tensor this[long row]
    {
        get => Outcome.Tensor(Call.To(null).With(this).With(row).ReadHandle(), UseGet);
        set => Write([row], value);
    }

    /// <summary>One row, such as <c>^1</c>, as a view.</summary>
    public Tensor this[Position row]
    {
        get => Outcome.Tensor(Read([row]), UseGet);
        set => Write([row], value);
    }

    /// <summary>The rows that a range, an array or a tensor of row numbers, or a mask chooses.</summary>
    public new Ragged this[TensorIndex rows]
    {
        get => new(Outcome.Rows(Read([rows]), Outcome.OneRow));
        set => Write([rows], ((Operand)value).Data);
    }

    /// <summary>The items that a mask of the same lengths chooses: <c>rows[rows > 0]</c>.</summary>
    public Ragged this[Ragged mask]
    {
        get => new(Outcome.Rows(Read([TensorIndex.From(mask)]), UseGetTensor));
        set => Write([TensorIndex.From(mask)], ((Operand)value).Data);
    }

    /// <summary>
    /// A range of each row, as PyTorch would take it from that row alone: <c>rows[.., ^20..]</c>. The value written is
    /// a number or rows of the result's lengths; <see cref="Set"/> takes a tensor too.
    /// </summary>
    public Ragged this[TensorIndex rows, TensorIndex items, params TensorIndex[] features]
    {
        get => new(Outcome.Rows(Read([rows, items, .. features]), UseGetTensor));
        set => Write([rows, items, .. features], ((Operand)value).Data);
    }

    /// <summary>One item of each row: <c>rows[.., ^1]</c>.</summary>
    public Tensor this[TensorIndex rows, Position item, params TensorIndex[] features]
    {
        get => Outcome.Tensor(Read([rows, item, .. features]), UseGet);
        set => Write([rows, item, .. features], value);
    }

    /// <summary>A part of one row.</summary>
    public Tensor this[Position row, TensorIndex items, params TensorIndex[] features]
    {
        get => Outcome.Tensor(Read([row, items, .. features]), UseGet);
        set => Write([row, items, .. features], value);
    }

    /// <summary>One item of one row.</summary>
    public Tensor this[Position row, Position item, params TensorIndex[] features]
    {
        get => Outcome.Tensor(Read([row, item, .. features]), UseGet);
        set => Write([row, item, .. features], value);
    }

    /// <summary>Reads by an index string such as <c>":, ::-1"</c>, where an uneven axis is left.</summary>
    /// <param name="index">Python's index syntax without the brackets. <c>{}</c> stands for the next argument.</param>
    /// <param name="args">Integers; for a whole item also tensors, rows, masks, arrays of indices or null.</param>
    public Ragged Get(string index, params object?[]? args) => new(Outcome.Rows(Read(index, args), UseGetTensor));

    /// <summary>Reads by an index string such as <c>":, 0"</c>, where no uneven axis is left.</summary>
    /// <inheritdoc cref="Get" path="/param"/>
    public Tensor GetTensor(string index, params object?[]? args) => Outcome.Tensor(Read(index, args), UseGet);

    /// <summary>Writes by an index string. If it fails, the rows stay as they were.</summary>
    /// <param name="value">A number, rows, or a tensor or nested data that broadcasts. It is cast.</param>
    /// <param name="index">As for <see cref="Get"/>.</param>
    /// <param name="args">As for <see cref="Get"/>.</param>
    public void Set(object value, string index, params object?[]? args) =>
        Call.To(null).With(this).WithData(value).With(index).WithEach(Tensor.Arguments(args)).Assign();

    // A few row numbers cost less as they are than as a tensor.
    private ulong Read(TensorIndex[] items) =>
        items is [{ Data: int[] { Length: > 0 and <= 16 } few }] && few.GetType() == typeof(int[])
            ? Call.To(null).With(this).With((Ints)few).ReadHandle()
            : Call.To(null).With(this).WithIndices(items).ReadHandle();

    private ulong Read(string index, object?[]? args) =>
        Call.To(null).With(this).With(index).WithEach(Tensor.Arguments(args)).ReadHandle();

    private void Write(TensorIndex[] items, object value) =>
        Call.To(null).With(this).WithData(value).WithIndices(items).Assign();
}
