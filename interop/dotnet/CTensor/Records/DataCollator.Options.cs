namespace CTensor;

// A field is named as in Fields.Names. The name of a nested record stands for all fields in it.
public sealed partial class DataCollator
{
    /// <summary>Casts all fields of numbers to a dtype. Added fields keep theirs.</summary>
    public DataCollator DType(DType dtype) => With("dtype", null, dtype.Checked());

    /// <summary>As <see cref="DType(CTensor.DType)"/>, for one field or nested record.</summary>
    public DataCollator DType(string field, DType dtype) => With("dtype", Named(field), dtype.Checked());

    /// <summary>What fills the gaps, save in masks and labels, which follow their conventions.</summary>
    public DataCollator PadValue(Scalar value) => With("pad_value", null, value);

    /// <summary>As <see cref="PadValue(Scalar)"/>, for one field or nested record.</summary>
    public DataCollator PadValue(string field, Scalar value) => With("pad_value", Named(field), value);

    /// <summary>Pads all rows to exactly this length.</summary>
    public DataCollator Length(PerAxis length) => With("length", null, TreeOf(length));

    /// <summary>As <see cref="Length(PerAxis)"/>, for one field or nested record.</summary>
    public DataCollator Length(string field, PerAxis length) => With("length", Named(field), TreeOf(length));

    /// <summary>Pads to the longest row, but at most to this.</summary>
    public DataCollator MaxLength(PerAxis maxLength) => With("max_length", null, TreeOf(maxLength));

    /// <summary>As <see cref="MaxLength(PerAxis)"/>, for one field or nested record.</summary>
    public DataCollator MaxLength(string field, PerAxis maxLength) =>
        With("max_length", Named(field), TreeOf(maxLength));

    /// <summary>Rounds the padded length up to a multiple of this.</summary>
    public DataCollator MultipleOf(PerAxis multiple) => With("multiple_of", null, TreeOf(multiple));

    /// <summary>As <see cref="MultipleOf(PerAxis)"/>, for one field or nested record.</summary>
    public DataCollator MultipleOf(string field, PerAxis multiple) =>
        With("multiple_of", Named(field), TreeOf(multiple));

    /// <summary>Where rows are padded; by default on the right.</summary>
    public DataCollator Side(Side side) => With("side", null, NameOf(side));

    /// <summary>As <see cref="Side(CTensor.Side)"/>, for one field or nested record.</summary>
    public DataCollator Side(string field, Side side) => With("side", Named(field), NameOf(side));

    /// <summary>Where a row that is too long is cut. By default it is an error.</summary>
    public DataCollator Truncate(Side side) => With("truncate", null, NameOf(side));

    /// <summary>As <see cref="Truncate(CTensor.Side)"/>, for one field or nested record.</summary>
    public DataCollator Truncate(string field, Side side) => With("truncate", Named(field), NameOf(side));

    /// <summary>The axis or axes that the sizes and sides concern; by default 1.</summary>
    public DataCollator Dim(PerAxis dim) => With("dim", null, TreeOf(dim));

    /// <summary>As <see cref="Dim(PerAxis)"/>, for one field or nested record.</summary>
    public DataCollator Dim(string field, PerAxis dim) => With("dim", Named(field), TreeOf(dim));

    /// <summary>What stands for a number that is null. With it, a null row is an empty one.</summary>
    public DataCollator NullValue(Scalar value) => With("null_value", null, value);

    /// <summary>As <see cref="NullValue(Scalar)"/>, for one field or nested record.</summary>
    public DataCollator NullValue(string field, Scalar value) => With("null_value", Named(field), value);

    /// <summary>Fixes the axes after 1. An item of another shape is an error, and is not padded.</summary>
    public DataCollator ItemShape(PerAxis shape) => With("item_shape", null, Packer.SizesOf(shape));

    /// <summary>As <see cref="ItemShape(PerAxis)"/>, for one field or nested record.</summary>
    public DataCollator ItemShape(string field, PerAxis shape) =>
        With("item_shape", Named(field), Packer.SizesOf(shape));

    /// <summary>
    /// Writes a field into a tensor, which fixes its shape and dtype. Each batch overwrites the last.
    /// </summary>
    public DataCollator Out(string field, Tensor target)
    {
        ArgumentNullException.ThrowIfNull(target);
        object?[] setting = ["out", Named(field), FormattableString.Invariant($"{targets.Length}")];
        return new([.. settings, setting], [.. targets, target], packing);
    }

    /// <summary>Adds the mask of a field's rows under a new name. It is bool, unless <c>DType</c> names it.</summary>
    public DataCollator MaskOf(string name, string field) => With("mask_of", Named(name), Named(field));

    /// <summary>
    /// Adds the lengths of a field's rows under a new name. They are int64, unless <c>DType</c> names them.
    /// </summary>
    public DataCollator LengthsOf(string name, string field) => With("lengths_of", Named(name), Named(field));

    /// <summary>
    /// Packs whole samples side by side, instead of padding each. It adds position ids, and an attention mask that
    /// keeps the samples apart.
    /// </summary>
    /// <param name="length">The size of axis 1.</param>
    /// <param name="causal">Whether a place sees only those before it. Each sample's first label is then -100.</param>
    /// <param name="squareMask">False leaves the mask out, for kernels that go by the position ids.</param>
    public DataCollator Pack(long length, bool causal, bool squareMask = true) =>
        new(settings, targets, new(length, causal, squareMask));

    private static string Named(string name, [CallerArgumentExpression(nameof(name))] string? parameter = null) =>
        name ?? throw new ArgumentNullException(parameter);

    private static string NameOf(Side side) => side.ToString().ToLowerInvariant();

    private static object TreeOf(PerAxis option) =>
        Packer.SizesOf(option) is [long all] ? all : Packer.SizesOf(option)!;

    private DataCollator With(string option, string? field, object? value) =>
        new([.. settings, new[] { option, field, value }], targets, packing);
}
