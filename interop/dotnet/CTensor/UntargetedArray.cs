namespace CTensor;

/// <summary>In <c>t[i] = array</c>, the array becomes a tensor before the dtype of its target is known.</summary>
internal static class UntargetedArray
{
    private const double ExactIntegers = 1L << 53;

    /// <summary>No dtype holds both fractions and the largest integers, so such an array is read again.</summary>
    private static readonly ConditionalWeakTable<Tensor, Array> Origins = [];

    public static Tensor Copy(Array data)
    {
        Tensor common = Tensor.From(data);
        if (Source.For(data.GetType()).HasExactDType || !common.IsFloatingPoint)
        {
            return common;
        }
        Tensor wide = Tensor.From(data, DType.Float64);
        bool mayHaveRounded = wide.Numel > 0 && HasLargeNumbers(wide);
        (Tensor kept, Tensor dropped) = wide.Equal(common) ? (common, wide) : (wide, common);
        dropped.Dispose();
        if (mayHaveRounded)
        {
            Origins.Add(kept, data);
        }
        return kept;
    }

    /// <summary>The array that a value was rounded from, unless either has changed since.</summary>
    public static Array? OriginOf(Tensor? value)
    {
        if (value is null || !Origins.TryGetValue(value, out Array? origin))
        {
            return null;
        }
        using Tensor again = Tensor.From(origin, value.DType);
        return again.Equal(value) ? origin : null;
    }

    private static bool HasLargeNumbers(Tensor numbers)
    {
        using Tensor sizes = numbers.Abs(), largest = sizes.Max();
        return largest.Item<double>() >= ExactIntegers;
    }
}
