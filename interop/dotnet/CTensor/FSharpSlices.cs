namespace CTensor;

// F# turns `t[1..2, 0]` into a call of these, with an option for each end of a range.
public sealed partial class Tensor
{
    /// <summary>Serves F#'s slices, which include their ends.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public Tensor GetSlice(params object?[] bounds) => this[FSharpSlices.Read(bounds)];

    /// <summary>Serves assignment to F#'s slices. The last argument is the value.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public void SetSlice(params object?[] boundsAndValue) => Call.Into(this)
        .WithValueFor(this, boundsAndValue[^1]!).WithIndices(FSharpSlices.Read(boundsAndValue.AsSpan(..^1))).Assign();
}

public sealed partial class Ragged
{
    /// <summary>Serves F#'s slices, which include their ends. An uneven axis must be left.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public Ragged GetSlice(params object?[] bounds) =>
        new(Outcome.Rows(Read(FSharpSlices.Read(bounds)), UseGetTensor));

    /// <inheritdoc cref="Tensor.SetSlice"/>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public void SetSlice(params object?[] boundsAndValue) =>
        Write(FSharpSlices.Read(boundsAndValue.AsSpan(..^1)), boundsAndValue[^1]!);
}

/// <summary>Reads F#'s options by reflection, so that other languages need not carry FSharp.Core.</summary>
internal static class FSharpSlices
{
    public static TensorIndex[] Read(ReadOnlySpan<object?> bounds)
    {
        var items = new List<TensorIndex>();
        for (int at = 0; at < bounds.Length; at++)
        {
            if (bounds[at] is object item && item.GetType().Name != "FSharpOption`1")
            {
                items.Add(TensorIndex.From(item));
                continue;
            }
            long? first = Bound(bounds[at]), last = Bound(bounds[++at]);
            items.Add(TensorIndex.Slice(first, last is -1 or long.MaxValue ? null : last + 1));
        }
        return [.. items];
    }

    [DynamicDependency("Value", "Microsoft.FSharp.Core.FSharpOption`1", "FSharp.Core")]
    [UnconditionalSuppressMessage("Trimming", "IL2075", Justification = "The dependency keeps the property.")]
    [UnconditionalSuppressMessage("Trimming", "IL2035", Justification = "Only F# programs have FSharp.Core.")]
    private static long? Bound(object? option) => option?.GetType().GetProperty("Value")!.GetValue(option) switch
    {
        null => null,
        int bound => bound,
        long bound => bound,
        var other => throw Errors.For(Status.Type, $"the end of a slice must be an integer, not {other}"),
    };
}
