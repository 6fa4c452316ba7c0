using System.Numerics;

namespace CTensor;

/// <summary>How dtypes and C# element types correspond.</summary>
internal static partial class Elements
{
    /// <summary>CT_NO_DTYPE.</summary>
    public const DType NoDType = (DType)(-2);

    // The first entry of a dtype is the type that its elements are read as by default.
    private static readonly (Type Type, DType DType)[] Pairs =
    [
        (typeof(bool), DType.Bool),
        (typeof(byte), DType.UInt8),
        (typeof(sbyte), DType.Int8),
        (typeof(short), DType.Int16),
        (typeof(int), DType.Int32),
        (typeof(long), DType.Int64),
        (typeof(Half), DType.Float16),
        (typeof(float), DType.Float32),
        (typeof(double), DType.Float64),
        (typeof(ushort), DType.UInt16),
        (typeof(uint), DType.UInt32),
        (typeof(ulong), DType.UInt64),
        (typeof(char), DType.UInt16),
        (typeof(nint), DType.Int64),
        (typeof(nuint), DType.UInt64),
    ];

    public static int Size(this DType dtype) => Sizes[(int)dtype];

    public static DType Checked(this DType dtype) =>
        (uint)dtype < Sizes.Length ? dtype : throw Errors.For(Status.Type, $"{(int)dtype} is not a dtype");

    public static Type ElementType(this DType dtype) =>
        dtype == DType.BFloat16 ? typeof(float) : Array.Find(Pairs, pair => pair.DType == dtype).Type;

    public static DType? Find(Type type)
    {
        type = type.IsEnum ? type.GetEnumUnderlyingType() : type;
        foreach (var pair in Pairs)
        {
            if (pair.Type == type)
            {
                return pair.DType;
            }
        }
        return null;
    }

    /// <summary>The axes inside one value: one for a vector, and none for all else.</summary>
    public static long[] AxesOf(Type type) =>
        type == typeof(Vector2) ? [2] : type == typeof(Vector3) ? [3] : type == typeof(Vector4) ? [4] : [];

    /// <summary>As <see cref="Find(Type)"/>, and for vectors too.</summary>
    public static DType? Stored(Type type) => AxesOf(type) is [] ? Find(type) : DType.Float32;

    public static DType? Find<T>() => Cache<T>.DType;

    public static DType Of<T>() => Cache<T>.DType ?? throw Unsupported(typeof(T));

    public static Exception Unsupported(Type type) => Errors.For(
        Status.Type, $"no dtype holds {type}; use bool, char, an integer type, Half, float or double");

    private static class Cache<T>
    {
        public static readonly DType? DType = Find(typeof(T));
    }
}
