namespace CTensor;

/// <summary>
/// The other side of an elementwise call on a <see cref="Ragged"/>: a number, rows of the same lengths, or a tensor or
/// an array that broadcasts to (rows, 1, features...). All of those convert to it.
/// </summary>
public readonly struct Operand
{
    private Operand(object? data) => Data = data!;

    internal object Data { get; }

    /// <summary>Rows of the same lengths.</summary>
    public static implicit operator Operand(Ragged rows) => new(rows?.Literal ?? (object?)rows);

    /// <summary>Broadcasts to (rows, 1, features...).</summary>
    public static implicit operator Operand(Tensor tensor) => new(tensor);

    /// <inheritdoc cref="implicit operator Operand(Tensor)"/>
    public static implicit operator Operand(Array array) => new(array);

    /// <summary>It promotes as in Python.</summary>
    public static implicit operator Operand(Scalar number) => new(number);

    /// <inheritdoc cref="implicit operator Operand(Scalar)"/>
    public static implicit operator Operand(bool number) => new(number);

    /// <inheritdoc cref="implicit operator Operand(Scalar)"/>
    public static implicit operator Operand(int number) => new(number);

    /// <inheritdoc cref="implicit operator Operand(Scalar)"/>
    public static implicit operator Operand(uint number) => new(number);

    /// <inheritdoc cref="implicit operator Operand(Scalar)"/>
    public static implicit operator Operand(long number) => new(number);

    /// <inheritdoc cref="implicit operator Operand(Scalar)"/>
    public static implicit operator Operand(ulong number) => new(number);

    /// <inheritdoc cref="implicit operator Operand(Scalar)"/>
    public static implicit operator Operand(double number) => new(number);

    /// <inheritdoc cref="implicit operator Operand(Scalar)"/>
    public static implicit operator Operand(decimal number) => new(number);

    /// <summary>Makes the compiler prefer the test for null in <c>rows == null</c>.</summary>
    public static implicit operator Operand(Tensor.Null? nothing) => default;
}
