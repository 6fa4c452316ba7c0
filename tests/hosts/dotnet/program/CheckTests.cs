/// <summary>The checks themselves must be able to fail.</summary>
internal static class CheckTests
{
    public static void HoldsSeesTheLastDigitOfAnInteger()
    {
        Holds("[9007199254740993]", Tensor.From(new[] { (1L << 53) + 1 }));
        Holds("18446744073709551615", Tensor.From(ulong.MaxValue));
        Throws<CheckFailure>("", () => Holds("[9007199254740992]", Tensor.From(new[] { (1L << 53) + 1 })));
    }
}
