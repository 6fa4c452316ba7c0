namespace CTensor;

public sealed partial class Fields
{
    /// <summary>Gives the tensors of all fields, in their order: <c>var (states, actions) = fields;</c></summary>
    public void Deconstruct(out Tensor first, out Tensor second) =>
        (first, second) = (FirstOf(2), TensorAt(1));

    /// <inheritdoc cref="Deconstruct(out Tensor, out Tensor)"/>
    public void Deconstruct(out Tensor first, out Tensor second, out Tensor third) =>
        (first, second, third) = (FirstOf(3), TensorAt(1), TensorAt(2));

    /// <inheritdoc cref="Deconstruct(out Tensor, out Tensor)"/>
    public void Deconstruct(out Tensor first, out Tensor second, out Tensor third, out Tensor fourth) =>
        (first, second, third, fourth) = (FirstOf(4), TensorAt(1), TensorAt(2), TensorAt(3));

    /// <inheritdoc cref="Deconstruct(out Tensor, out Tensor)"/>
    public void Deconstruct(
        out Tensor first, out Tensor second, out Tensor third, out Tensor fourth, out Tensor fifth) =>
        (first, second, third, fourth, fifth) = (FirstOf(5), TensorAt(1), TensorAt(2), TensorAt(3), TensorAt(4));

    /// <inheritdoc cref="Deconstruct(out Tensor, out Tensor)"/>
    public void Deconstruct(
        out Tensor first, out Tensor second, out Tensor third, out Tensor fourth, out Tensor fifth, out Tensor sixth) =>
        (first, second, third, fourth, fifth, sixth) =
            (FirstOf(6), TensorAt(1), TensorAt(2), TensorAt(3), TensorAt(4), TensorAt(5));

    /// <inheritdoc cref="Deconstruct(out Tensor, out Tensor)"/>
    public void Deconstruct(
        out Tensor first, out Tensor second, out Tensor third, out Tensor fourth, out Tensor fifth, out Tensor sixth,
        out Tensor seventh) =>
        (first, second, third, fourth, fifth, sixth, seventh) =
            (FirstOf(7), TensorAt(1), TensorAt(2), TensorAt(3), TensorAt(4), TensorAt(5), TensorAt(6));

    private Tensor FirstOf(int variables) => variables == names.Length ? TensorAt(0) : throw Errors.For(
        Status.Value, $"{variables} variables cannot take the {names.Length} fields {string.Join(", ", names)}");
}
