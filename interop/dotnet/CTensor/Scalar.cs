using System.Globalization;
using System.Numerics;

namespace CTensor;

/// <summary>
/// A bool, an integer or a real number, as an argument. Numbers convert to it implicitly. Only its category
/// counts in promotion: a float32 tensor times <c>2.0</c> stays float32.
/// </summary>
public readonly unsafe struct Scalar
{
    private readonly ValueKind kind;
    private readonly long bits;

    private Scalar(ValueKind kind, long bits) => (this.kind, this.bits) = (kind, bits);

    // default(Scalar) is the integer 0.
    internal Value Value => new(kind == ValueKind.None ? ValueKind.Int : kind, bits);

    internal DType DType => Elements.Find(Box().GetType())!.Value;

    /// <summary>Converts without loss.</summary>
    public static implicit operator Scalar(bool value) => new(ValueKind.Bool, value ? 1 : 0);

    /// <summary>Converts without loss.</summary>
    public static implicit operator Scalar(sbyte value) => new(ValueKind.Int, value);

    /// <summary>Converts without loss.</summary>
    public static implicit operator Scalar(byte value) => new(ValueKind.Int, value);

    /// <summary>Converts without loss.</summary>
    public static implicit operator Scalar(short value) => new(ValueKind.Int, value);

    /// <summary>Converts without loss.</summary>
    public static implicit operator Scalar(ushort value) => new(ValueKind.Int, value);

    /// <summary>Converts without loss.</summary>
    public static implicit operator Scalar(int value) => new(ValueKind.Int, value);

    /// <summary>Converts without loss.</summary>
    public static implicit operator Scalar(uint value) => new(ValueKind.Int, value);

    /// <summary>Converts without loss.</summary>
    public static implicit operator Scalar(long value) => new(ValueKind.Int, value);

    /// <summary>Converts without loss.</summary>
    public static implicit operator Scalar(ulong value) => new(ValueKind.UInt, (long)value);

    /// <summary>Converts without loss.</summary>
    public static implicit operator Scalar(double value) => new(ValueKind.Float, BitConverter.DoubleToInt64Bits(value));

    /// <summary>Converts without loss.</summary>
    public static implicit operator Scalar(Half value) => (double)value;

    /// <summary>A whole number stays an exact integer. Any other becomes the nearest <c>double</c>.</summary>
    public static implicit operator Scalar(decimal value) =>
        decimal.IsInteger(value) ? (Int128)value : (Scalar)WideNumbers.Nearest(value);

    /// <summary>Converts without loss up to 64 bits. A larger number becomes the nearest <c>double</c>.</summary>
    public static implicit operator Scalar(BigInteger value) => From(WideNumbers.Narrow(value))!.Value;

    /// <inheritdoc cref="implicit operator Scalar(BigInteger)"/>
    public static implicit operator Scalar(Int128 value) => (BigInteger)value;

    /// <inheritdoc cref="implicit operator Scalar(BigInteger)"/>
    public static implicit operator Scalar(UInt128 value) => (BigInteger)value;

    /// <summary>The number as text.</summary>
    public override string ToString() => Convert.ToString(Box(), CultureInfo.InvariantCulture)!;

    internal object Box() => kind switch
    {
        ValueKind.Bool => bits != 0,
        ValueKind.UInt => (ulong)bits,
        ValueKind.Float => BitConverter.Int64BitsToDouble(bits),
        _ => (object)bits,
    };

    /// <summary>The number as an element of a dtype, in the first bytes; null unless that holds it exactly.</summary>
    internal long? BitsIn(DType dtype)
    {
        long own = bits, element = 0, back = 0;
        return Core.Convert((byte*)&element, dtype, ref *(byte*)&own, DType, 1) == Status.Ok
            && Core.Convert((byte*)&back, DType, ref *(byte*)&element, dtype, 1) == Status.Ok && back == own
                ? element
                : null;
    }

    internal static Scalar? From(int kind, long bits) =>
        (ValueKind)kind == ValueKind.None ? (Scalar?)null : new Scalar((ValueKind)kind, bits);

    /// <summary>Gives null for anything but a boxed number, or a tensor that still only stands for one.</summary>
    internal static Scalar? From(object value) => value switch
    {
        Tensor tensor => tensor.Literal,
        Array => null,
        int number => number,
        long number => number,
        float number => number,
        double number => number,
        bool flag => flag,
        Scalar number => number,
        Half number => number,
        ulong number => number,
        nuint number => (ulong)number,
        nint number => (long)number,
        NFloat number => (double)number,
        decimal number => number,
        BigInteger number => number,
        Int128 number => number,
        UInt128 number => number,
        sbyte or byte or short or ushort or char or uint => Convert.ToInt64(value, CultureInfo.InvariantCulture),
        _ => (Scalar?)null,
    };
}
