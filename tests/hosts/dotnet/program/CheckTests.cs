/// <summary>The checks, ours and those for users' tests, must be able to fail.</summary>
internal static class CheckTests
{
    public static void HoldsSeesTheLastDigitOfAnInteger()
    {
        Holds("[9007199254740993]", Tensor.From(new[] { (1L << 53) + 1 }));
        Holds("18446744073709551615", Tensor.From(ulong.MaxValue));
        Throws<CheckFailure>("", () => Holds("[9007199254740992]", Tensor.From(new[] { (1L << 53) + 1 })));
    }

    public static void AssertCloseNamesTheWorstPlace()
    {
        Tensor grid = Tensor.From(new[,] { { 0.1f, 2f }, { 3f, float.NaN } });
        Tensor.AssertClose(grid, new[,] { { 0.1, 2 }, { 3.000001, double.NaN } }, equalNan: true);
        Tensor.AssertClose(grid[0], grid[0] + 0.01, atol: 0.02);
        Tensor.AssertClose(grid[0, 0], 0.1);
        Throws<MismatchException>("actual[1][1] = nan", () => Tensor.AssertClose(grid, grid));
        Throws<MismatchException>("2 of 2 elements differ", () => Tensor.AssertClose(grid[0], new[] { 0.2, 5 }));
        Throws<MismatchException>("actual[1] = 2.0, but 5.0", () => Tensor.AssertClose(grid[0], new[] { 0.2, 5 }));
        Throws<MismatchException>("shape is (2,), but (1, 2)", () => Tensor.AssertClose(grid[0], grid[..1]));
        Throws<MismatchException>("dtype", () => Tensor.AssertClose(grid[0], grid[0].To(DType.Float64)));
        Throws<MismatchException>("9007199254740993", () => Tensor.AssertClose(Tensor.From(1L << 53), (1L << 53) + 1));
    }

    public static void AssertCloseComparesRowsWithoutTheirPadding()
    {
        int[][] rows = [[1], [], [2, 3]];
        foreach (NativeObject actual in new NativeObject[] { Batch.From(rows, padValue: 9), Ragged.From(rows) })
        {
            Tensor.AssertClose(actual, rows);
            Tensor.AssertClose(actual, Batch.From(rows, side: Side.Left));
            int[][] other = [[1], [], [2, 4]], longer = [[1], [2], [3]];
            Throws<MismatchException>("actual[2][1] = 3", () => Tensor.AssertClose(actual, other));
            Throws<MismatchException>("row [1] has 0 items", () => Tensor.AssertClose(actual, longer));
            Throws<MismatchException>("3 rows", () => Tensor.AssertClose(actual, rows[1..]));
        }
        Ragged documents = Ragged.From(new int[][][] { [[1]], rows })[1..];
        Throws<MismatchException>("actual[0][2][1] = 3", () => Tensor.AssertClose(documents, documents.Clamp(max: 2)));
    }
}
