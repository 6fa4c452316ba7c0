namespace CTensor;

/// <summary>Whole rows, packed side by side into few rows of one length, so that little padding is left.</summary>
/// <example><code>
/// using Pack pack = Pack.From(rows, 2048);
/// Ragged results = pack.WithValues(Model(pack.Values, pack.Positions)).Unpack();
/// </code></example>
public sealed partial class Pack : NativeObject
{
    private static readonly Function New = new("pack", "dtype");
    private static readonly Function GetValues = new("Pack.values");
    private static readonly Function GetPositions = new("Pack.positions");
    private static readonly Function GetSegments = new("Pack.segments");
    private static readonly Function GetMask = new("Pack.mask", "causal,dtype");
    private static readonly Function GetBounds = new("Pack.cu_seqlens");
    private static readonly Function Choose = new("Pack.__getitem__");
    private static readonly Function GetRows = new("Pack.unpack");
    private static readonly Function Replace = new("Pack.with_values");
    private static readonly Function Represent = new("Pack.__repr__");

    private NativeObject? values;

    internal Pack(ulong handle, NativeObject? whole = null)
        : base(handle, whole)
    {
    }

    /// <summary>The dense tensor. It is disposed with the pack, unless it is kept or persists.</summary>
    public Tensor Values => Part(0, GetValues);

    /// <summary>The position of each item in its own row, as a new int64 tensor, disposed as the values are.</summary>
    public Tensor Positions => CopyOf(GetPositions);

    /// <summary>The row at each place, or -1 for padding, as a new tensor, disposed as the values are.</summary>
    public Tensor Segments => CopyOf(GetSegments);

    /// <summary>The type of the elements.</summary>
    public DType DType => Values.DType;

    /// <summary>The number of packed rows.</summary>
    public long Count => Values.Size(0);

    private protected override Span<NativeObject?> Parts => new(ref values);

    /// <summary>A view of one packed row, without its padding.</summary>
    public Tensor this[Position row] => Call.To(Choose).With(this).WithIndex(row).ToTensor();

    /// <summary>The packed rows that a range, an array or a tensor of row numbers, or a mask chooses.</summary>
    public Pack this[TensorIndex rows] =>
        new(Outcome.Rows(Call.To(Choose).With(this).WithIndex(rows).ToHandle(), Outcome.OneRow));

    /// <summary>Packs rows by best fit, longest first.</summary>
    /// <param name="rows">A <see cref="Ragged"/>, a <see cref="Batch"/>, or nested data.</param>
    /// <param name="length">The size of axis 1. Cut longer rows first, with <see cref="Ragged.Windows"/>.</param>
    /// <param name="padValue">What fills the gaps; by default 0.</param>
    /// <param name="dtype">The dtype to cast to; by default the elements' own.</param>
    public static Pack From(object rows, long length, Scalar padValue = default, DType? dtype = null) =>
        new(Call.To(New).WithRows(rows).With(length).With(padValue).WithOptional(dtype).ToHandle());

    /// <summary>
    /// A new attention mask of shape (packed rows, 1, length, length), which keeps the rows apart: it is true, or 1,
    /// where a place may look. Padding sees only itself.
    /// </summary>
    /// <param name="causal">Whether a place sees only itself and those before it, as in a decoder.</param>
    /// <param name="dtype">Its dtype.</param>
    public Tensor Mask(bool causal, DType dtype = DType.Bool) =>
        Call.To(GetMask).With(this).With(causal).With(dtype).ToTensor();

    /// <summary>Where each row starts in the flattened pack, and the end, as int32: for FlashAttention.</summary>
    public Tensor CuSeqlens() => Call.To(GetBounds).With(this).ToTensor();

    /// <summary>Copies the rows out again, in their first order.</summary>
    public Ragged Unpack() => new(Call.To(GetRows).With(this).ToHandle());

    /// <summary>The same packing over other values, such as a model's output.</summary>
    public Pack WithValues(Tensor values) => new(Call.To(Replace).With(this).With(values).ToHandle());

    /// <summary>The shape, the dtype and the share of padding.</summary>
    public override string ToString() => IsDisposed ? "Pack(disposed)" : Call.To(Represent).With(this).ToText();
}
