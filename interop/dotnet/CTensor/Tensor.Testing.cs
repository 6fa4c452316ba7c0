namespace CTensor;

public sealed partial class Tensor
{
    private static readonly Function Compare = new("host.assert_close");

    /// <summary>
    /// Fails a test unless each element is within <c>atol + rtol * |expected|</c> of what is expected, as
    /// <c>torch.testing.assert_close</c> does. Shapes must be the same, and rows are compared without their padding.
    /// </summary>
    /// <param name="actual">A tensor, a <see cref="Ragged"/>, a <see cref="Batch"/> or a <see cref="Pack"/>.</param>
    /// <param name="expected">One of those, which must have the same dtype; or nested data of any type.</param>
    /// <param name="rtol">By default PyTorch's for the less precise dtype, and 0 for integers.</param>
    /// <param name="atol">Likewise.</param>
    /// <param name="equalNan">Whether two NaNs count as close.</param>
    /// <exception cref="MismatchException">They differ. The message names the worst place.</exception>
    public static void AssertClose(
        NativeObject actual, object expected, double? rtol = null, double? atol = null, bool equalNan = false)
    {
        Call call = Call.To(Compare).With(actual);
        string? mismatch = (actual is Tensor ? call.WithData(expected) : call.WithRows(expected))
            .WithOptional(rtol).WithOptional(atol).With(equalNan).With(expected is NativeObject).ToOptionalText();
        if (mismatch != null)
        {
            throw new MismatchException(mismatch);
        }
    }
}
