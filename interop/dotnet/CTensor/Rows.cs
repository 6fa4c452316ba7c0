namespace CTensor;

/// <summary>What a <see cref="Batch"/> and a <see cref="Ragged"/> share: rows to choose and to reduce.</summary>
/// <typeparam name="TSelf">One of those two.</typeparam>
[DebuggerDisplay("{Summary,nq}")]
public abstract partial class Rows<TSelf> : NativeObject
    where TSelf : Rows<TSelf>
{
    private protected const int ValuesSlot = 0;

    private const string DeepRows =
        "choose from rows of several uneven axes with Get(), and reduce them with SumRagged() and the like";

    private static readonly Function GetValues = Member(typeof(TSelf) == typeof(Ragged) ? "flat_values" : "values");
    private static readonly Function GetLengths = Member("lengths");
    private static readonly Function GetCount = Member("__len__");
    private static readonly Function Choose = Member("__getitem__");
    private static readonly Function Represent = Member("__repr__");
    private static readonly Function Sums = Member("sum");
    private static readonly Function Means = Member("mean");
    private static readonly Function Maxima = Member("amax");
    private static readonly Function Minima = Member("amin");
    private static readonly Function Lasts = Member("last");
    private static readonly Function Replace = Member("with_values");

    private NativeObject? values;

    private protected Rows(ulong handle, NativeObject? whole = null)
        : base(handle, whole)
    {
    }

    private protected Rows()
    {
    }

    /// <summary>The elements of all rows. The tensor is disposed with this, unless it is kept or persists.</summary>
    public Tensor Values => Part(ValuesSlot, GetValues);

    /// <summary>The length of each row, as a new int64 tensor. It is disposed as <see cref="Values"/> is.</summary>
    public Tensor Lengths => CopyOf(GetLengths);

    /// <summary>The type of the elements.</summary>
    public DType DType => Values.DType;

    /// <summary>The number of rows.</summary>
    public long Count => Call.To(GetCount).With(this).ToLong();

    private protected override Span<NativeObject?> Parts => new(ref values);

    private string Summary => IsDisposed ? "disposed" : (values as Tensor)?.Summary ?? typeof(TSelf).Name;

    /// <summary>A view of one row, without padding. A negative number counts from the end.</summary>
    public Tensor this[long row] => Outcome.Tensor(Call.To(Choose).With(this).With(row).ToHandle(), DeepRows);

    /// <inheritdoc cref="this[long]"/>
    public Tensor this[int row] => this[(long)row];

    /// <summary>A view of one row, such as <c>^1</c>, without padding.</summary>
    public Tensor this[Index row] => this[((TensorIndex)row).Item.Bits];

    /// <summary>The rows that a range, an array or a tensor of row numbers, or a mask chooses.</summary>
    public TSelf this[TensorIndex rows] =>
        Over(Outcome.Rows(Call.To(Choose).With(this).WithIndex(rows).ToHandle(), Outcome.OneRow));

    /// <summary>The sum of each row, without its padding; 0 for an empty row.</summary>
    public Tensor Sum() => Reduce(Sums);

    /// <summary>The mean of each row, without its padding; NaN for an empty row.</summary>
    public Tensor Mean() => Reduce(Means);

    /// <summary>The maximum of each row, without its padding. An empty row is an error.</summary>
    public Tensor Amax() => Reduce(Maxima);

    /// <summary>The minimum of each row, without its padding. An empty row is an error.</summary>
    public Tensor Amin() => Reduce(Minima);

    /// <summary>The last real item of each row. An empty row is an error.</summary>
    public Tensor Last() => Reduce(Lasts);

    /// <summary>The same rows over other values, such as a model's output.</summary>
    /// <example><code>Tensor pooled = tokens.WithValues(states).Mean();</code></example>
    public TSelf WithValues(Tensor values) => Over(Call.To(Replace).With(this).With(values).ToHandle());

    /// <summary>Lets <c>foreach</c> visit a view of each row, without padding.</summary>
    public IEnumerator<Tensor> GetEnumerator()
    {
        for (long row = 0, rows = Count; row < rows; row++)
        {
            yield return this[row];
        }
    }

    /// <summary>The shape, the dtype and the lengths.</summary>
    public override string ToString() =>
        IsDisposed ? $"{typeof(TSelf).Name}(disposed)" : Call.To(Represent).With(this).ToText();

    private protected abstract TSelf Over(ulong handle);

    private Tensor Reduce(Function reduction) => Outcome.Tensor(Call.To(reduction).With(this).ToHandle(), DeepRows);

    private static Function Member(string name) => new($"{typeof(TSelf).Name}.{name}");
}
