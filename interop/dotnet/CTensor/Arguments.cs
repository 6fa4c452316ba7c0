namespace CTensor;

/// <summary>
/// A shape or a list of axes, as an argument. <c>[2, 3]</c>, a <c>long[]</c> and an <c>int[]</c> convert to it.
/// </summary>
[CollectionBuilder(typeof(Ints), nameof(Create))]
public readonly struct Ints
{
    private Ints(long[]? items) => Items = items;

    internal long[]? Items { get; }

    /// <summary>Uses the array itself.</summary>
    public static implicit operator Ints(long[]? items) => new(items);

    /// <summary>Copies the array.</summary>
    public static implicit operator Ints(int[]? items) =>
        new(items == null ? null : Array.ConvertAll(items, item => (long)item));

    /// <summary>Serves collection expressions.</summary>
    public static Ints Create(ReadOnlySpan<long> items) => new(items.ToArray());

    /// <summary>Visits the integers.</summary>
    public IEnumerator<long> GetEnumerator() => (Items ?? []).AsEnumerable().GetEnumerator();
}

/// <summary>
/// An option of a batch: one integer for all the axes that are padded, or one for each, as in <c>[224, 320]</c>.
/// </summary>
[CollectionBuilder(typeof(PerAxis), nameof(Create))]
public readonly unsafe struct PerAxis
{
    private readonly long? all;
    private readonly Ints each;

    private PerAxis(long? all, Ints each) => (this.all, this.each) = (all, each);

    /// <summary>One integer for all axes.</summary>
    public static implicit operator PerAxis(long all) => new(all, default);

    /// <summary>One integer for each axis.</summary>
    public static implicit operator PerAxis(long[]? each) => new(null, each);

    /// <summary>One integer for each axis.</summary>
    public static implicit operator PerAxis(int[]? each) => new(null, each);

    /// <summary>Serves collection expressions.</summary>
    public static PerAxis Create(ReadOnlySpan<long> each) => new(null, Ints.Create(each));

    /// <summary>Visits the integers.</summary>
    public IEnumerator<long> GetEnumerator() => (all is long one ? [one] : each).GetEnumerator();

    /// <summary>The result may refer to <paramref name="room"/>, which is on the caller's stack.</summary>
    internal void Encode(Value* result, Axes* room) => *result = each.Items is not long[] items ? Value.Of(all)
        : items.AsSpan().TryCopyTo(*room) ? new(ValueKind.Ints, (long)room, items.Length)
        : throw Errors.For(Status.Shape, $"an option has {items.Length} items, but a batch has fewer axes");
}

/// <summary>
/// An option, as an argument: a member of <typeparamref name="T"/>, or Python's text for it, as a model's
/// configuration file has it.
/// </summary>
public readonly struct Choice<T>
    where T : struct, Enum
{
    private readonly T? member;
    private readonly string? text;

    private Choice(T? member, string? text) => (this.member, this.text) = (member, text);

    /// <summary>A member, such as <see cref="ImageFit.Crop"/>.</summary>
    public static implicit operator Choice<T>(T member) => new(member, null);

    /// <summary>A text, such as <c>"crop"</c>. Null stands for the default.</summary>
    public static implicit operator Choice<T>(string? text) => new(null, text);

    /// <summary>The core refuses the digits of a number that names no member.</summary>
    internal string? Spell(string[] spellings) =>
        member is T given ? spellings.ElementAtOrDefault(Unsafe.As<T, int>(ref given)) ?? given.ToString() : text;
}

/// <summary>
/// Stands before options that need their names. So <c>x.Std(2, 3)</c>, which looks like two axes, does not compile:
/// write <c>x.Std([2, 3])</c> or <c>x.Std(2, correction: 3)</c>.
/// </summary>
public readonly struct ByName
{
    // C# converts the literal 0 to any enum.
    internal const string ZeroIsNoDType = "A dtype is due here, and 0 would be DType.Bool. Name the argument.";

    // Visual Basic converts any enum to a number.
    internal const string EnumIsNoNumber = "A number is due here. Name the option, and pass a shape as one array.";
}
