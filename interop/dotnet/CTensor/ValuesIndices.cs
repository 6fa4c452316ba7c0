namespace CTensor;

/// <summary>
/// The result of <c>Max</c>, <c>Sort</c>, <c>Topk</c> and the like: <c>var (best, where) = t.Max(1);</c>
/// </summary>
public readonly record struct ValuesIndices(Tensor Values, Tensor Indices) : IDisposable
{
    /// <summary>The elements that were chosen.</summary>
    public Tensor Values { get; } = Values;

    /// <summary>Their positions, as int64.</summary>
    public Tensor Indices { get; } = Indices;

    /// <summary>Disposes both tensors.</summary>
    public void Dispose()
    {
        Values?.Dispose();
        Indices?.Dispose();
    }
}

/// <summary>The result of <c>Sort</c> and <c>Topk</c> on a <see cref="Ragged"/>.</summary>
public readonly record struct RaggedValuesIndices(Ragged Values, Ragged Indices) : IDisposable
{
    /// <summary>The items that were chosen.</summary>
    public Ragged Values { get; } = Values;

    /// <summary>Their positions in their rows, as int64.</summary>
    public Ragged Indices { get; } = Indices;

    /// <summary>Disposes both.</summary>
    public void Dispose()
    {
        Values?.Dispose();
        Indices?.Dispose();
    }
}
