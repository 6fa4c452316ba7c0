namespace CTensor;

/// <summary>
/// One item between a tensor's brackets. Integers, <c>^1</c>, ranges such as <c>1..^1</c>, tensors, masks and
/// arrays of indices convert to it implicitly.
/// </summary>
public readonly struct TensorIndex
{
    private TensorIndex(Value item, long? start = null, long? stop = null) => (Item, Start, Stop) = (item, start, stop);

    private TensorIndex(object data) => Data = data;

    /// <summary>Inserts an axis of size 1, as Python's <c>None</c>.</summary>
    public static TensorIndex None => default;

    /// <summary>Stands for all axes that the other items leave, as Python's <c>...</c>.</summary>
    public static TensorIndex Ellipsis => new(new Value(ValueKind.Ellipsis));

    /// <summary>For a slice, its bits are the step.</summary>
    internal Value Item { get; }

    internal long? Start { get; }

    internal long? Stop { get; }

    internal object? Data { get; }

    /// <summary>One position. A negative one counts from the end.</summary>
    public static implicit operator TensorIndex(long position) => new(Value.Of(position));

    // F# makes only one conversion.
    /// <inheritdoc cref="implicit operator TensorIndex(long)"/>
    public static implicit operator TensorIndex(int position) => (long)position;

    /// <summary>One position, such as <c>^1</c>.</summary>
    public static implicit operator TensorIndex(Index position) => PositionOf(position)
        ?? throw Errors.For(Status.Index, "index ^0 is out of range; the last position is ^1");

    /// <summary>A slice. As in Python, bounds past the end are clamped.</summary>
    public static implicit operator TensorIndex(Range range) =>
        Slice(PositionOf(range.Start) ?? long.MaxValue, PositionOf(range.End));

    /// <summary>A tensor of indices, or a mask.</summary>
    public static implicit operator TensorIndex(Tensor tensor) => From(tensor);

    /// <summary>An array of indices or a mask, of any rank.</summary>
    public static implicit operator TensorIndex(Array array) => From(array);

    /// <summary>A slice with a step, which may be negative: Python's <c>start:stop:step</c>.</summary>
    public static TensorIndex Slice(long? start = null, long? stop = null, long step = 1) =>
        new(new Value(ValueKind.Slice, step), start, stop);

    /// <summary>
    /// Indices or a mask in any form that <see cref="Tensor.From(object, DType?, Scalar?)"/> takes, such as a list.
    /// </summary>
    public static TensorIndex From(object data) =>
        new(data ?? throw new ArgumentNullException(nameof(data), "use TensorIndex.None for a new axis"));

    /// <summary>Gives null for <c>^0</c>, which no negative number can spell.</summary>
    private static long? PositionOf(Index index) =>
        !index.IsFromEnd ? index.Value : index.Value > 0 ? -index.Value : null;
}

/// <summary>One position between the brackets of rows, which takes its axis away: an integer, or <c>^1</c>.</summary>
public readonly struct Position
{
    private readonly long index;

    private Position(long index) => this.index = index;

    /// <summary>A negative one counts from the end.</summary>
    public static implicit operator Position(long index) => new(index);

    /// <summary>A negative one counts from the end.</summary>
    public static implicit operator Position(int index) => new(index);

    /// <summary>Such as <c>^1</c>.</summary>
    public static implicit operator Position(Index index) => new(((TensorIndex)index).Item.Bits);

    /// <summary>Also makes the compiler prefer this type for an integer.</summary>
    public static implicit operator TensorIndex(Position position) => position.index;
}
