using System.Globalization;
using System.Numerics;

namespace CTensor;

/// <summary>The numbers that no dtype holds in full: decimals, and integers of more than 64 bits.</summary>
internal static class WideNumbers
{
    private const ulong ExactInDouble = 1UL << 53;
    private const int BitsOfLargestDouble = 1024;

    private static readonly double[] ExactPowersOfTen =
        [.. Enumerable.Range(0, 23).Select(exponent => Parse(BigInteger.Pow(10, exponent)))];

    /// <summary>The dtype that such a type gives by default; null for all other types.</summary>
    public static DType? DTypeOf(Type type) => type == typeof(decimal) ? DType.Float64
        : type == typeof(BigInteger) || type == typeof(Int128) || type == typeof(UInt128) ? DType.Int64
        : null;

    public static bool IsInteger(this DType? dtype) =>
        dtype is DType given && given != DType.Bool && !given.IsFloatingPoint();

    /// <summary>A cast rounds twice, and so may miss the nearest double.</summary>
    public static double Nearest(decimal value)
    {
        Span<int> bits = stackalloc int[4];
        decimal.GetBits(value, bits);
        ulong digits = (uint)bits[0] | ((ulong)(uint)bits[1] << 32);
        return bits[2] == 0 && digits <= ExactInDouble && value.Scale < ExactPowersOfTen.Length
            ? (bits[3] < 0 ? -(long)digits : (long)digits) / ExactPowersOfTen[value.Scale]
            : Parse(value);
    }

    /// <summary>Gives a long or a ulong, or else a double that no integer dtype holds either.</summary>
    public static object Narrow(BigInteger value)
    {
        if (value >= long.MinValue && value <= ulong.MaxValue)
        {
            return value <= long.MaxValue ? (long)value : (object)(ulong)value;
        }
        double nearest =
            value.GetBitLength() > BitsOfLargestDouble ? value.Sign * double.PositiveInfinity : Parse(value);
        return double.IsFinite(nearest)
            ? nearest == long.MinValue ? Math.BitDecrement(nearest) : nearest
            : throw Errors.For(Status.Overflow, $"an integer of {value.GetBitLength()} bits fits no dtype");
    }

    /// <summary>Gives the plain number that is cast to the target as the wide one should be, or a refusal.</summary>
    public static object Plain(object number, Reader reader)
    {
        if (number is decimal fraction && !reader.Target.IsInteger())
        {
            return Nearest(fraction);
        }
        BigInteger whole = number switch
        {
            decimal value => (BigInteger)value,
            Int128 value => value,
            UInt128 value => value,
            _ => (BigInteger)number,
        };
        DType target = reader.Target ?? DType.Int64;
        long bits = whole.GetBitLength();
        bool fits = bits < 64 || (target == DType.UInt64 ? bits == 64 && whole.Sign > 0
            : !IsInteger(target) && bits < BitsOfLargestDouble);
        if (fits)
        {
            return Narrow(whole);
        }
        string text =
            bits < BitsOfLargestDouble ? FormattableString.Invariant($"{number}") : $"an integer of {bits} bits";
        return new Refusal($"{text}, which does not fit {reader.Dialect.NameOf(target)}", Status.Overflow);
    }

    private static double Parse(IFormattable number) =>
        double.Parse(number.ToString(null, CultureInfo.InvariantCulture), CultureInfo.InvariantCulture);
}

internal sealed class WideNumberSource : IndirectSource
{
    public override object Read(object value, Reader reader) => WideNumbers.Plain(value, reader);

    // To convert it again costs less than to remember it.
    public override Node Open(object value, Reader reader) => reader.Open(Read(value, reader), Reader.StandIns);
}
