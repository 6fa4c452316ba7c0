namespace CTensor;

/// <summary>An end of a row.</summary>
public enum Side
{
    /// <summary>The end with the highest indices.</summary>
    Right,

    /// <summary>The end with index 0.</summary>
    Left,
}

/// <summary>Uneven rows, padded into one dense tensor, with their lengths.</summary>
/// <example><code>
/// using Batch tokens = Batch.From(new[] { new[] { 7 }, new[] { 8, 9 } }, padValue: -1);
/// </code></example>
public sealed unsafe partial class Batch : Rows<Batch>
{
    private static readonly Function GetRows = new("Batch.unpad");
    private static readonly Function Join = new("Batch.to_ragged");

    internal Batch(ulong handle, NativeObject? whole = null)
        : base(handle, whole)
    {
    }

    /// <summary>Copies nested data, and pads every uneven axis.</summary>
    /// <param name="rows">
    /// A <see cref="Ragged"/>, or anything that <see cref="Tensor.From(object, DType?, Scalar?)"/> takes, even or not.
    /// </param>
    /// <param name="dtype">The dtype to cast to; by default the elements' own.</param>
    /// <param name="padValue">What fills the gaps; by default 0. It must fit the dtype.</param>
    /// <param name="length">The size of the axis <paramref name="dim"/>; by default that of the longest row.</param>
    /// <param name="multipleOf">Rounds that size up to a multiple of this.</param>
    /// <param name="side">Where that axis is padded.</param>
    /// <param name="truncate">Where a row that is too long is cut. By default it is an error.</param>
    /// <param name="out">A tensor to fill, which fixes shape and dtype.</param>
    /// <param name="maxLength">Pads to the longest row, but at most to this.</param>
    /// <param name="dim">The axis or axes of the result that these options concern; by default 1.</param>
    /// <param name="nullValue">What stands for a number that is null. With it, a null row is an empty one.</param>
    /// <param name="itemShape">Fixes the axes after 1. An item of another shape is an error, and is not padded.</param>
    public static Batch From(
        object rows, DType? dtype = null, Scalar padValue = default, PerAxis? length = null, PerAxis? multipleOf = null,
        Side side = Side.Right, Side? truncate = null, Tensor? @out = null, PerAxis? maxLength = null,
        PerAxis? dim = null, Scalar? nullValue = null, PerAxis? itemShape = null)
    {
        Unsafe.SkipInit(out PaddingRoom room);
        Padding padding =
            Packer.PaddingOf(dtype, padValue, length, multipleOf, side, truncate, @out, maxLength, dim, &room);
        var batch = new Batch(Packer.Padded(rows, &padding, nullValue, Packer.SizesOf(itemShape)));
        GC.KeepAlive(@out);
        return batch;
    }

    /// <exclude/>
    [Obsolete(ByName.ZeroIsNoDType, error: true), EditorBrowsable(EditorBrowsableState.Never)]
    public static Batch From<T>(
        object rows, T number, PerAxis? length = null, PerAxis? multipleOf = null, Side side = Side.Right,
        Side? truncate = null, Tensor? @out = null, PerAxis? maxLength = null, PerAxis? dim = null,
        Scalar? nullValue = null)
        where T : System.Numerics.INumber<T> => throw new NotSupportedException();

    /// <summary>A new tensor that is true, or 1, at the real positions.</summary>
    /// <param name="ndim">How many of the first axes it covers; by default axis 0 and the padded <c>dim</c>.</param>
    /// <param name="dtype">Its dtype, such as <see cref="DType.Int64"/> for an attention mask.</param>
    public Tensor Mask(long? ndim = null, DType dtype = DType.Bool)
    {
        if (ndim is < 1 or > Axes.Limit)
        {
            throw Errors.For(Status.Index, $"ndim is {ndim}, but it must be from 1 to {Values.Ndim}");
        }
        return new(NewMask((int)ndim.GetValueOrDefault(), dtype));
    }

    /// <summary>One view for each row, without its padding.</summary>
    public Tensor[] Unpad() => Call.To(GetRows).With(this).ToTensors();

    /// <summary>Copies the rows end to end, without their padding.</summary>
    public Ragged ToRagged() => new(Call.To(Join).With(this).ToHandle());

    /// <summary>Gives the values and the lengths.</summary>
    public void Deconstruct(out Tensor values, out Tensor lengths) => (values, lengths) = (Values, Lengths);

    /// <summary>An <paramref name="ndim"/> of 0 is the default.</summary>
    internal ulong NewMask(int ndim, DType dtype)
    {
        Collector.Relieve();
        ulong mask;
        Core.Table->Mask(Handle, ndim, dtype, &mask).Check();
        GC.KeepAlive(this);
        return mask;
    }

    private protected override ulong Fetch(int slot, Function attribute)
    {
        if (slot != ValuesSlot)
        {
            return base.Fetch(slot, attribute);
        }
        ulong values;
        Core.Table->Values(Handle, &values).Check();
        return values;
    }

    private protected override Batch Over(ulong handle) => new(handle);
}
