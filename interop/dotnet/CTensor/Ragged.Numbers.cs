namespace CTensor;

// The value of an indexer has the type of its result, so `rows[rows < 0] = 0` needs a number that passes for rows.
public sealed partial class Ragged
{
    private Ragged(Scalar number) => Literal = number;

    internal Scalar? Literal { get; }

    /// <summary>Serves only as the value of an assignment, or as an operand.</summary>
    public static implicit operator Ragged(Scalar number) => new(number);

    /// <inheritdoc cref="implicit operator Ragged(Scalar)"/>
    public static implicit operator Ragged(bool number) => new((Scalar)number);

    /// <inheritdoc cref="implicit operator Ragged(Scalar)"/>
    public static implicit operator Ragged(int number) => new((Scalar)number);

    /// <inheritdoc cref="implicit operator Ragged(Scalar)"/>
    public static implicit operator Ragged(uint number) => new((Scalar)number);

    /// <inheritdoc cref="implicit operator Ragged(Scalar)"/>
    public static implicit operator Ragged(long number) => new((Scalar)number);

    /// <inheritdoc cref="implicit operator Ragged(Scalar)"/>
    public static implicit operator Ragged(ulong number) => new((Scalar)number);

    /// <inheritdoc cref="implicit operator Ragged(Scalar)"/>
    public static implicit operator Ragged(double number) => new((Scalar)number);

    /// <inheritdoc cref="implicit operator Ragged(Scalar)"/>
    public static implicit operator Ragged(decimal number) => new((Scalar)number);

    /// <summary>Makes the compiler prefer the test for null in <c>rows == null</c>.</summary>
    public static implicit operator Ragged?(Tensor.Null? nothing) => null;

    private protected override ulong Create() =>
        throw Errors.For(Status.Type, $"{Literal} is a number, not rows; make rows with Ragged.From()");
}
