namespace CTensor;

/// <summary>The limits of a dtype for real numbers, as <c>torch.finfo</c> has them.</summary>
/// <param name="dtype">One of the four dtypes for real numbers.</param>
public sealed class Finfo(DType dtype)
{
    private static readonly Limits Of = new("finfo");

    /// <summary>The most negative finite number.</summary>
    public double Min { get; } = (double)Of.Read(dtype, "min").Box();

    /// <summary>The largest finite number.</summary>
    public double Max { get; } = (double)Of.Read(dtype, "max").Box();

    /// <summary>The step from 1 to the next number.</summary>
    public double Eps { get; } = (double)Of.Read(dtype, "eps").Box();

    /// <summary>The smallest positive number that has full precision.</summary>
    public double Tiny { get; } = (double)Of.Read(dtype, "tiny").Box();
}

/// <summary>The limits of an integer dtype, as <c>torch.iinfo</c> has them.</summary>
/// <param name="dtype">An integer dtype.</param>
public sealed class Iinfo(DType dtype)
{
    private static readonly Limits Of = new("iinfo");

    /// <summary>The smallest number.</summary>
    public long Min { get; } = (long)Of.Read(dtype, "min").Box();

    /// <summary>The largest number.</summary>
    public ulong Max { get; } = (ulong)Of.Read(dtype, "max").Value.Bits;
}

/// <summary>Reads the attributes of one of those two classes in the core.</summary>
internal sealed class Limits(string type)
{
    private readonly Function create = new(type);
    private readonly System.Collections.Concurrent.ConcurrentDictionary<string, Function> attributes = [];

    public Scalar Read(DType dtype, string name)
    {
        ulong limits = Call.To(create).With(dtype).ToHandle();
        return Call.To(attributes.GetOrAdd(name, _ => new($"{type}.{name}"))).WithTemporary(limits).ToScalar();
    }
}
