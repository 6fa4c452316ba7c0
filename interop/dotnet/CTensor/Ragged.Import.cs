namespace CTensor;

public sealed partial class Ragged
{
    private static readonly Function Copy = new("ragged");

    internal int Rank => RaggedRank + Values.Ndim;

    /// <summary>The axes after 1; null if one of them is uneven.</summary>
    internal long[]? ItemShape => RaggedRank == 1 ? Values.Shape[1..] : null;

    /// <summary>
    /// Copies nested data without padding. Each axis up to the last one whose lengths differ is an uneven axis of the
    /// result, as in documents of sentences of tokens.
    /// </summary>
    /// <param name="rows">A batch, or anything that <see cref="Tensor.From(object, DType?, Scalar?)"/> takes.</param>
    /// <param name="dtype">The dtype to cast to; by default the elements' own.</param>
    /// <param name="nullValue">What stands for a number that is null. With it, a null row is an empty one.</param>
    /// <param name="itemShape">Fixes the axes after 1. An item of another shape is an error.</param>
    public static Ragged From(object rows, DType? dtype = null, Scalar? nullValue = null, PerAxis? itemShape = null)
    {
        long[]? sizes = Packer.SizesOf(itemShape);
        if (rows is not (Batch or Ragged))
        {
            return new(Packer.Ragged(rows, dtype, nullValue, sizes));
        }
        Packer.RequireItems((NativeObject)rows, sizes);
        return new(CopyOfRows((NativeObject)rows, dtype));
    }

    internal static ulong CopyOfRows(NativeObject rows, DType? dtype) =>
        Call.To(Copy).With(rows).WithOptional(dtype).ToHandle();
}
