namespace CTensor;

/// <summary>Shapes do not fit each other, there are more than 32 axes, or a size overflows.</summary>
/// <param name="message">The place and the cause.</param>
public class ShapeException(string message) : ArgumentException(message);

/// <summary>Nested data is uneven where an even shape is needed.</summary>
/// <param name="message">The two places that disagree.</param>
public sealed class RaggedException(string message) : ShapeException(message);

/// <summary><see cref="Tensor.AssertClose"/> found a difference.</summary>
/// <param name="message">The worst place, and both its values.</param>
public sealed class MismatchException(string message) : Exception(message);
