using System.Globalization;
using System.Numerics;
using System.Runtime.InteropServices;

/// <summary>Every kind of number is exact wherever the dtype holds it.</summary>
internal static class NumberTests
{
    private const long Odd = (1L << 53) + 1;

    private static readonly object[] Wide = [(decimal)Odd, (BigInteger)Odd, (Int128)Odd, (UInt128)Odd];

    public static void DecimalsGiveTheNearestDouble()
    {
        var random = new Random(1);
        decimal[] numbers = [.. Enumerable.Range(0, 5000).Select(i => new decimal(
            random.Next(), random.Next() >> (i % 31), i % 3 == 0 ? random.Next() : 0, i % 2 == 0, (byte)(i % 29)))];
        double[] nearest = Array.ConvertAll(numbers, number =>
            double.Parse(number.ToString(CultureInfo.InvariantCulture), CultureInfo.InvariantCulture));
        object[] forms = [numbers, numbers.ToList(), numbers.Select(n => n), numbers.Cast<object>().ToArray()];
        foreach (Tensor tensor in forms.Select(form => Tensor.From(form)))
        {
            Equal(DType.Float64, tensor.DType);
            Equal(nearest, tensor.ToArray<double[]>());
        }
        Holds("[1, 0.5]", Tensor.From(new object[] { 1f, 0.5m }), DType.Float64);
        Holds("[[0.5, -1]]", Tensor.From(new decimal?[,] { { 0.5m, null } }, nullValue: -1), DType.Float64);
        Holds("[]", Tensor.From(new List<decimal>()), DType.Float64);
    }

    public static void WideNumbersAreExactAsData()
    {
        foreach (object number in Wide)
        {
            Array row = Array.CreateInstance(number.GetType(), 1);
            row.SetValue(number, 0);
            foreach (object rows in
                new object[] { new[] { row, row }, new[] { row }.Select(r => r), new[] { new[] { number } } })
            {
                Equal(Odd, Tensor.From(rows, DType.Int64).Item<long>(-1, 0));
                Equal(Odd, Ragged.From(rows, DType.UInt64).Values.Item<long>(-1));
            }
            Tensor target = Tensor.Zeros([1, 1], DType.Int64);
            Equal(Odd, Batch.From(new[] { row }, @out: target).Values.Item<long>());
            target.Zero_()[0] = row;
            Equal(Odd, target.Item<long>());
            target.Zero_().Set(row, "0");
            Equal(Odd, target.Item<long>());
        }
        Equal([Odd, -Odd], Tensor.From(new[] { Odd + 0.9m, -Odd - 0.9m }, DType.Int64).ToArray<long[]>());
        Equal(ulong.MaxValue, Tensor.From(new BigInteger[] { ulong.MaxValue }, DType.UInt64).Item<ulong>());
        Equal(1e30, Tensor.From(BigInteger.Pow(10, 30), DType.Float64).Item<double>());
        Holds("[-1]", Tensor.From(new Int128[] { -1 }), DType.Int64);
        Holds("[0.1]", Tensor.From(new[] { new NFloat(0.1) }), DType.Float64);
    }

    public static void WideNumbersAreExactAsOperandsAndOptions()
    {
        Tensor zero = Tensor.Zeros([1], DType.Int64);
        foreach (Tensor number in new Tensor[] { (decimal)Odd, (BigInteger)Odd, (Int128)Odd, (UInt128)Odd })
        {
            Equal(Odd, (zero + number).Item<long>());
        }
        foreach (Scalar number in new Scalar[] { (decimal)Odd, (BigInteger)Odd, (Int128)Odd, (UInt128)Odd })
        {
            Equal(Odd, Batch.From(new long[][] { [], [1] }, padValue: number).Values.Item<long>(0, 0));
            Equal(Odd, Tensor.From(new long?[1], nullValue: number).Item<long>());
        }
        Holds("[0.1]", Tensor.Ones([1], DType.Float64) * 0.1m);
    }

    public static void WideNumbersOutOfRangeAreNamed()
    {
        BigInteger below = (BigInteger)long.MinValue - 1;
        Throws<OverflowException>(
            $"data[1] is {below}, which does not fit Int64", () => Tensor.From(new[] { 0, below }));
        Throws<OverflowException>("data[0] is 9223372036854775808,", () => Tensor.From(new UInt128[] { 1UL << 63 }));
        Throws<OverflowException>("data[0] is 300, which", () => Tensor.From(new[] { 300m }, DType.UInt8));
        Throws<OverflowException>("does not fit Int64", () => Tensor.From(decimal.MaxValue, DType.Int64));
        Throws<OverflowException>("5000 bits", () => Tensor.From(BigInteger.One << 4999, DType.Float64));
        Throws<OverflowException>("fit", () => Batch.From(new long[][] { [], [1] }, padValue: below));
    }

    public static void NullsInRowsOfEveryLength()
    {
        foreach (int width in new[] { 2, 3000 })
        {
            float?[] row = [null, .. Enumerable.Repeat<float?>(1, width - 1)];
            float?[][] rows = [[.. row.Select(_ => (float?)2)], row];
            Equal([-1, 1], Tensor.From(row, nullValue: -1)[..2].ToArray<float[]>());
            Equal([2, float.NaN], Tensor.From(rows, nullValue: double.NaN)[.., 0].ToArray<float[]>());
            Equal([2, 0.1], Tensor.From(rows, DType.Float64, nullValue: 0.1)[.., 0].ToArray<double[]>());
            Equal([2, 7], Batch.From(rows.Select(r => r.ToList()), nullValue: 7).Values[.., 0].ToArray<int[]>());
            Throws<ArgumentException>("data[1][0] is null", () => Tensor.From(rows));
            Throws<ArgumentException>("nullValue 0.5", () => Tensor.From(rows, DType.Int32, nullValue: 0.5));
        }
    }
}
