namespace CTensor;

public sealed partial class Tensor
{
    /// <summary>
    /// Reads or writes as PyTorch's <c>t[...]</c> does. Integers and ranges give a view; tensors, masks and arrays
    /// of indices give a copy. The value written is a number, a tensor or an array; it is broadcast and cast.
    /// </summary>
    /// <example><code>states[0, 1..^1] = 0f;</code></example>
    [IndexerName("At")]
    public Tensor this[params TensorIndex[] items]
    {
        get => Call.Into(this).WithIndices(items).Read();
        set
        {
            Array? origin = UntargetedArray.OriginOf(value);
            Call call = origin is null ? Call.Into(this).WithData(value) : Call.Into(this).WithValueFor(this, origin);
            call.WithIndices(items).Assign();
        }
    }

    // F# finds no best overload for an int.
    /// <inheritdoc cref="this[TensorIndex[]]"/>
    [IndexerName("At")]
    public Tensor this[int index]
    {
        get => this[(long)index];
        set => Write([index], value);
    }

    /// <inheritdoc cref="this[TensorIndex[]]"/>
    [IndexerName("At")]
    public Tensor this[long index]
    {
        get => Call.Into(this).With(index).Read();
        set => Write([index], value);
    }

    /// <inheritdoc cref="this[TensorIndex[]]"/>
    [IndexerName("At")]
    public Tensor this[long row, long column]
    {
        get => Call.Into(this).With(row).With(column).Read();
        set => Write([row, column], value);
    }

    /// <inheritdoc cref="this[TensorIndex[]]"/>
    [IndexerName("At")]
    public Tensor this[long plane, long row, long column]
    {
        get => Call.Into(this).With(plane).With(row).With(column).Read();
        set => Write([plane, row, column], value);
    }

    /// <summary>Looks up the row of this table for each of the ids, and keeps their lengths.</summary>
    [IndexerName("At")]
    public Ragged this[Ragged ids] => new(Call.Into(this).With(ids).ReadHandle());

    /// <summary>Reads by an index string such as <c>":, {}:, ::2"</c>. The text is parsed, never evaluated.</summary>
    /// <param name="index">Python's index syntax without the brackets. <c>{}</c> stands for the next argument.</param>
    /// <param name="args">Integers; for a whole item also tensors, masks, arrays of indices or null.</param>
    public Tensor Get(string index, params object?[]? args) =>
        Call.Into(this).With(index).WithEach(Arguments(args)).Read();

    /// <summary>Writes by an index string.</summary>
    /// <param name="value">
    /// A number, or anything that <see cref="From(object, DType?, Scalar?)"/> takes. It is broadcast and cast.
    /// </param>
    /// <param name="index">As for <see cref="Get"/>.</param>
    /// <param name="args">As for <see cref="Get"/>.</param>
    public void Set(object value, string index, params object?[]? args) =>
        Call.Into(this).WithValueFor(this, value).With(index).WithEach(Arguments(args)).Assign();

    /// <summary>Writes by an index string that has one argument.</summary>
    public void Set(object value, string index, long first)
    {
        if (index != "{}" || !TryWrite([first], value))
        {
            Set(value, index, (object)first);
        }
    }

    /// <summary>Writes by an index string that has two arguments.</summary>
    public void Set(object value, string index, long first, long second)
    {
        if (index != "{}, {}" || !TryWrite([first, second], value))
        {
            Set(value, index, (object)first, second);
        }
    }

    // Not IEnumerable, by which one tensor would pass for a list of tensors, as in `Cat(t)`.
    /// <summary>Lets <c>foreach</c> visit a view of each row. <c>Unbind()</c> gives them as an array.</summary>
    public IEnumerator<Tensor> GetEnumerator()
    {
        for (long row = 0, rows = Size(0); row < rows; row++)
        {
            yield return this[row];
        }
    }

    // C# passes a lone null, or a lone jagged array, as the array of arguments itself.
    internal static object?[] Arguments(object?[]? args) => (args is null or Array[]) ? [args] : args;

    private void Write(ReadOnlySpan<long> position, Tensor value)
    {
        if (value is not { IsDeferred: true } || !TryWrite(position, value.number))
        {
            this[Array.ConvertAll(position.ToArray(), index => (TensorIndex)index)] = value;
        }
    }
}
