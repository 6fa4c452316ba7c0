using System.Globalization;

namespace CTensor;

/// <summary>
/// A bool, an integer or a real number, as an argument. Numbers convert to it implicitly. Only its category
/// counts in promotion: a float32 tensor times <c>2.0</c> stays float32.
/// </summary>
public readonly struct Scalar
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

    /// <summary>The number as text.</summary>
    public override string ToString() => Convert.ToString(Box(), CultureInfo.InvariantCulture)!;

    internal object Box() => kind switch
    {
        ValueKind.Bool => bits != 0,
        ValueKind.UInt => (ulong)bits,
        ValueKind.Float => BitConverter.Int64BitsToDouble(bits),
        _ => (object)bits,
    };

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
        sbyte or byte or short or ushort or char or uint => Convert.ToInt64(value, CultureInfo.InvariantCulture),
        _ => (Scalar?)null,
    };
}
