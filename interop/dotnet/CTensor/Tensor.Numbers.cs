namespace CTensor;

// `t[i] = 0f` and `t.Add(2)` convert a number to a Tensor. Such a tensor takes no native memory until it is used
// as one: where the core accepts a number, it gets the number. So it is with a short array in `t[i] = row`.
public sealed partial class Tensor
{
    private readonly object? number;

    private Tensor(object number) => this.number = number;

    internal Scalar? Literal => IsDeferred ? Scalar.From(number!) : null;

    /// <summary>A tensor without axes, as <see cref="From(object, DType?, Scalar?)"/> gives.</summary>
    public static implicit operator Tensor(bool value) => new((object)value);

    /// <inheritdoc cref="implicit operator Tensor(bool)"/>
    public static implicit operator Tensor(sbyte value) => new((object)value);

    /// <inheritdoc cref="implicit operator Tensor(bool)"/>
    public static implicit operator Tensor(byte value) => new((object)value);

    /// <inheritdoc cref="implicit operator Tensor(bool)"/>
    public static implicit operator Tensor(short value) => new((object)value);

    /// <inheritdoc cref="implicit operator Tensor(bool)"/>
    public static implicit operator Tensor(ushort value) => new((object)value);

    /// <inheritdoc cref="implicit operator Tensor(bool)"/>
    public static implicit operator Tensor(int value) => new((object)value);

    /// <inheritdoc cref="implicit operator Tensor(bool)"/>
    public static implicit operator Tensor(uint value) => new((object)value);

    /// <inheritdoc cref="implicit operator Tensor(bool)"/>
    public static implicit operator Tensor(long value) => new((object)value);

    /// <inheritdoc cref="implicit operator Tensor(bool)"/>
    public static implicit operator Tensor(ulong value) => new((object)value);

    /// <inheritdoc cref="implicit operator Tensor(bool)"/>
    public static implicit operator Tensor(Half value) => new((object)value);

    /// <inheritdoc cref="implicit operator Tensor(bool)"/>
    public static implicit operator Tensor(float value) => new((object)value);

    /// <inheritdoc cref="implicit operator Tensor(bool)"/>
    public static implicit operator Tensor(double value) => new((object)value);

    /// <summary>A bool, int64, uint64 or float64 tensor without axes.</summary>
    public static implicit operator Tensor(Scalar value) => new(value.Box());

    // A literal 0 also converts to DType, which would make `Arange(-5, 0)` ambiguous without this overload.
    /// <inheritdoc cref="Arange(Scalar, Scalar, Scalar?, DType?, Tensor?)"/>
    public static Tensor Arange(Scalar start, int end, Scalar? step = null, DType? dtype = null, Tensor? @out = null) =>
        Arange(start, (Scalar)end, step, dtype, @out);

    private protected override ulong Create() => Packer.Dense(number, null);

    /// <summary>The type of the literal in <c>t == null</c>, which thus stays a bool. It has no instances.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public sealed class Null
    {
        private Null()
        {
        }

        /// <summary>Makes the compiler prefer this type to <see cref="Tensor"/> for a null.</summary>
        public static implicit operator Tensor?(Null? nothing) => null;
    }
}
