namespace CTensor;

// A number on either side converts to a Tensor that reaches the core as that number, so it promotes as in Python.
public sealed partial class Tensor
{
    private static readonly Operator Plus = new("add", "radd");
    private static readonly Operator Minus = new("sub", "rsub");
    private static readonly Operator Times = new("mul", "rmul");
    private static readonly Operator Over = new("truediv", "rtruediv");
    private static readonly Operator Modulo = new("mod", "rmod");
    private static readonly Operator And = new("and", "rand");
    private static readonly Operator Or = new("or", "ror");
    private static readonly Operator Xor = new("xor", "rxor");
    private static readonly Operator ShiftLeft = new("lshift", "rlshift");
    private static readonly Operator ShiftRight = new("rshift", "rrshift");
    private static readonly Operator Same = new("eq", "eq");
    private static readonly Operator Different = new("ne", "ne");
    private static readonly Operator Below = new("lt", "gt");
    private static readonly Operator AtMost = new("le", "ge");
    private static readonly Operator Above = new("gt", "lt");
    private static readonly Operator AtLeast = new("ge", "le");
    private static readonly Function Negate = new("Tensor.__neg__");
    private static readonly Function Invert = new("Tensor.__invert__");

    /// <summary>Adds elementwise.</summary>
    public static Tensor operator +(Tensor left, Tensor right) => Plus.Apply(left, right);

    /// <summary>Subtracts elementwise.</summary>
    public static Tensor operator -(Tensor left, Tensor right) => Minus.Apply(left, right);

    /// <summary>Multiplies elementwise. <c>Matmul</c> is the matrix product.</summary>
    public static Tensor operator *(Tensor left, Tensor right) => Times.Apply(left, right);

    /// <summary>Divides elementwise. Integers give floats, as in Python.</summary>
    public static Tensor operator /(Tensor left, Tensor right) => Over.Apply(left, right);

    /// <summary>The remainder, with the sign of the divisor, as in Python.</summary>
    public static Tensor operator %(Tensor left, Tensor right) => Modulo.Apply(left, right);

    /// <summary>Bitwise and.</summary>
    public static Tensor operator &(Tensor left, Tensor right) => And.Apply(left, right);

    /// <summary>Bitwise or.</summary>
    public static Tensor operator |(Tensor left, Tensor right) => Or.Apply(left, right);

    /// <summary>Bitwise exclusive or.</summary>
    public static Tensor operator ^(Tensor left, Tensor right) => Xor.Apply(left, right);

    /// <summary>Shifts the bits of integers to the left.</summary>
    public static Tensor operator <<(Tensor left, Tensor right) => ShiftLeft.Apply(left, right);

    /// <summary>Shifts the bits of integers to the right, and keeps the sign.</summary>
    public static Tensor operator >>(Tensor left, Tensor right) => ShiftRight.Apply(left, right);

    /// <summary>Compares elementwise, and gives a mask. <see cref="Equal"/> gives one bool.</summary>
    public static Tensor operator ==(Tensor left, Tensor right) => Same.Apply(left, right);

    /// <summary>Compares elementwise, and gives a mask.</summary>
    public static Tensor operator !=(Tensor left, Tensor right) => Different.Apply(left, right);

    /// <summary>Tests for null.</summary>
    public static bool operator ==(Tensor? left, Null? right) => left is null;

    /// <summary>Tests for null.</summary>
    public static bool operator !=(Tensor? left, Null? right) => left is not null;

    /// <summary>Tests for null.</summary>
    public static bool operator ==(Null? left, Tensor? right) => right is null;

    /// <summary>Tests for null.</summary>
    public static bool operator !=(Null? left, Tensor? right) => right is not null;

    /// <summary>Compares elementwise, and gives a mask.</summary>
    public static Tensor operator <(Tensor left, Tensor right) => Below.Apply(left, right);

    /// <summary>Compares elementwise, and gives a mask.</summary>
    public static Tensor operator <=(Tensor left, Tensor right) => AtMost.Apply(left, right);

    /// <summary>Compares elementwise, and gives a mask.</summary>
    public static Tensor operator >(Tensor left, Tensor right) => Above.Apply(left, right);

    /// <summary>Compares elementwise, and gives a mask.</summary>
    public static Tensor operator >=(Tensor left, Tensor right) => AtLeast.Apply(left, right);

    /// <summary>Negates elementwise.</summary>
    public static Tensor operator -(Tensor operand) => Call.To(Negate).With(operand).ToTensor();

    /// <summary>Bitwise not, which inverts a mask.</summary>
    public static Tensor operator ~(Tensor operand) => Call.To(Invert).With(operand).ToTensor();

    /// <summary>Compares references, so that tensors can be keys. <see cref="Equal"/> compares elements.</summary>
    public override bool Equals(object? obj) => ReferenceEquals(this, obj);

    /// <inheritdoc/>
    public override int GetHashCode() => RuntimeHelpers.GetHashCode(this);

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

    private sealed class Operator(string name, string reflectedName)
    {
        private readonly Function direct = new($"Tensor.__{name}__");
        private readonly Function reflected = new($"Tensor.__{reflectedName}__");

        public Tensor Apply(Tensor left, Tensor right) => left?.Literal is Scalar number
            ? Call.To(reflected).With(right).With(number).ToTensor()
            : Call.To(direct).With(left!, nameof(left)).WithData(right).ToTensor();
    }
}
