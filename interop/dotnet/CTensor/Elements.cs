using System.Numerics;
using System.Runtime.Intrinsics;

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
        (typeof(NFloat), DType.Float64),
    ];

    private static readonly Dictionary<Type, long[]> FloatBlocks = new()
    {
        [typeof(Vector2)] = [2],
        [typeof(Vector3)] = [3],
        [typeof(Vector4)] = [4],
        [typeof(Quaternion)] = [4],
        [typeof(Matrix3x2)] = [3, 2],
        [typeof(Matrix4x4)] = [4, 4],
    };

    private static readonly Type[] Registers =
        [typeof(Vector<>), typeof(Vector64<>), typeof(Vector128<>), typeof(Vector256<>), typeof(Vector512<>)];

    private static readonly TypeCache<Block> Blocks = new(BlockOf);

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

    /// <summary>The axes inside one value: those of a vector, a matrix or a tuple of like numbers; else none.</summary>
    public static long[] AxesOf(Type type) => Blocks[type].Axes;

    /// <summary>As <see cref="Find(Type)"/>, and for the values that have axes inside too.</summary>
    public static DType? Stored(Type type) => Blocks[type].DType;

    public static (DType? DType, long[] Axes) Stored<T>() => (Cache<T>.Block.DType, Cache<T>.Block.Axes);

    public static DType? Find<T>() => Cache<T>.DType;

    public static DType Of<T>() => Cache<T>.DType ?? throw Unsupported(typeof(T));

    public static Exception Unsupported(Type type) => Errors.For(
        Status.Type, $"no dtype holds {type}; use bool, char, an integer type, Half, float or double");

    private static Block BlockOf(Type type)
    {
        if (FloatBlocks.TryGetValue(type, out long[]? axes))
        {
            return new(DType.Float32, axes);
        }
        Type[] parts = type.GenericTypeArguments;
        if (!type.IsValueType || parts is not [Type part, ..] || Stored(part) is not DType dtype)
        {
            return new(Find(type), []);
        }

        // Fields of one type lie in their order, but the runtime may leave room after them.
        int count = Math.DivRem(Generics.SizeOf(type), Generics.SizeOf(part), out int rest);
        bool isTuple = type.IsAssignableTo(typeof(ITuple)) && parts.All(part.Equals) && count == parts.Length;
        return rest == 0 && (isTuple || Registers.Contains(type.GetGenericTypeDefinition()))
            ? new(dtype, [count, .. AxesOf(part)])
            : new(Find(type), []);
    }

    /// <summary>A struct that is nothing but numbers of one dtype. For any other type, the dtype is null.</summary>
    private sealed record Block(DType? DType, long[] Axes);

    private static class Cache<T>
    {
        public static readonly DType? DType = Find(typeof(T));
        public static readonly Block Block = Blocks[typeof(T)];
    }
}
