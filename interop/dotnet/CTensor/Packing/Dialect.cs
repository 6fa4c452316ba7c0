namespace CTensor;

/// <summary>How the packer's errors name things to its caller, which may be Python.</summary>
internal sealed record Dialect(string PadCall, string? NullOption, Func<DType, string> NameOf)
{
    public static Dialect CSharp { get; } = new("Batch.From()", "nullValue", dtype => dtype.ToString());

    public static Dialect Python { get; } = new("batch()", "null_value", dtype => dtype.ToString().ToLowerInvariant());

    /// <summary>For a call that has no option for nulls.</summary>
    public static Dialect Operand { get; } = CSharp with { NullOption = null };

    public static string Name(ReadOnlySpan<long> place) =>
        "data" + string.Concat(place.ToArray().Select(index => $"[{index}]"));

    /// <summary>The error for the first number of a node.</summary>
    public unsafe Exception Misfit(string place, scoped in Node node, DType target)
    {
        long bits;
        (DType wide, ValueKind kind) = node.DType.IsFloatingPoint() ? (DType.Float64, ValueKind.Float)
            : node.DType == DType.UInt64 ? (DType.UInt64, ValueKind.UInt)
            : (DType.Int64, ValueKind.Int);
        Core.Convert((byte*)&bits, wide, ref node.First, node.DType, 1);
        return Errors.For(
            Status.Overflow, $"{place} is {Scalar.From((int)kind, bits)}, which does not fit {NameOf(target)}");
    }
}
