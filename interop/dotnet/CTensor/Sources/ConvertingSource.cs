using System.Collections;
using System.Numerics;

namespace CTensor;

/// <summary>Turns a row of items into plain numbers. Structs implement it, so that the JIT inlines them.</summary>
internal interface IConversion<TItem, TNumber>
{
    /// <summary>Gives false if the plain numbers would not give the right result.</summary>
    static abstract bool TryConvert(ReadOnlySpan<TItem> items, Span<TNumber> numbers, Reader reader);
}

internal readonly struct NullConversion<T> : IConversion<T?, T>
    where T : unmanaged
{
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static bool TryConvert(ReadOnlySpan<T?> items, Span<T> numbers, Reader reader)
    {
        T? filler = reader.ExactNullValue<T>();
        T missing = filler.GetValueOrDefault();
        bool isWhole = true;
        numbers = numbers[..items.Length];
        for (int i = 0; i < items.Length; i++)
        {
            T? item = items[i];
            numbers[i] = item.GetValueOrDefault(missing);
            isWhole &= item.HasValue;
        }
        return isWhole || filler.HasValue;
    }
}

internal readonly struct DecimalConversion : IConversion<decimal, double>
{
    public static bool TryConvert(ReadOnlySpan<decimal> items, Span<double> numbers, Reader reader)
    {
        bool staysReal = !reader.Target.IsInteger();
        for (int i = 0; staysReal && i < items.Length; i++)
        {
            numbers[i] = WideNumbers.Nearest(items[i]);
        }
        return staysReal;
    }
}

internal readonly struct IntegerConversion<T> : IConversion<T, long>
    where T : IBinaryInteger<T>
{
    public static bool TryConvert(ReadOnlySpan<T> items, Span<long> numbers, Reader reader)
    {
        int next = 0;
        while (next < items.Length
            && T.CreateTruncating(numbers[next] = long.CreateSaturating(items[next])) == items[next])
        {
            next++;
        }
        return next == items.Length;
    }
}

/// <summary>A row whose items become numbers of one dtype, such as <c>float?[]</c>, without a box for each.</summary>
internal abstract unsafe class ConvertedRowSource<TNumber> : IndirectSource
    where TNumber : unmanaged
{
    // A longer row goes straight into a tensor, which may become the result.
    private const int LongestManagedRow = 1024;

    protected ConvertedRowSource() => RunRank = 1;

    public override object Read(object value, Reader reader)
    {
        int length = LengthOf(value);
        if (length > LongestManagedRow)
        {
            Column column = reader.Own(new Column(reader, length));
            return TryConvert(value, column.Reserve<TNumber>(length), reader) ? column : Boxes(value);
        }
        var numbers = new TNumber[length];
        return TryConvert(value, numbers, reader) ? numbers : Boxes(value);
    }

    public override int CopyRun(ReadOnlySpan<object?> items, long length, byte* target, Reader reader)
    {
        int count = 0;
        while (length <= int.MaxValue && count < items.Length && items[count] is object item
            && TryConvert(item, new((TNumber*)target + (count * length), (int)length), reader))
        {
            Prefetch(items, ++count + 8);
        }
        return count;
    }

    protected abstract int LengthOf(object value);

    /// <summary>Also gives false for an object of another type or length.</summary>
    protected abstract bool TryConvert(object value, Span<TNumber> numbers, Reader reader);

    protected abstract object?[] Boxes(object value);
}

internal sealed class ConvertingSource<TItem, TNumber, TAccess, TConversion> : ConvertedRowSource<TNumber>
    where TNumber : unmanaged
    where TAccess : struct, IAccess<TItem>
    where TConversion : struct, IConversion<TItem, TNumber>
{
    protected override int LengthOf(object value) => TAccess.Items(value).Length;

    protected override bool TryConvert(object value, Span<TNumber> numbers, Reader reader) =>
        TAccess.Matches(value) && TAccess.Items(value) is var items && items.Length == numbers.Length
        && TConversion.TryConvert(items, numbers, reader);

    protected override object?[] Boxes(object value) =>
        Array.ConvertAll(TAccess.Items(value).ToArray(), item => (object?)item);
}

internal sealed class BitArraySource : ConvertedRowSource<bool>
{
    [ThreadStatic]
    private static bool[]? scratch;

    protected override int LengthOf(object value) => ((BitArray)value).Length;

    protected override bool TryConvert(object value, Span<bool> numbers, Reader reader)
    {
        const int LongestKept = 1 << 16;
        if (value is not BitArray bits || bits.Length != numbers.Length)
        {
            return false;
        }

        // Its own copy is vectorised, but takes only an array.
        bool[] flags = bits.Length > LongestKept ? new bool[bits.Length] : scratch ??= new bool[LongestKept];
        bits.CopyTo(flags, 0);
        flags.AsSpan(0, numbers.Length).CopyTo(numbers);
        return true;
    }

    protected override object?[] Boxes(object value) => [.. ((BitArray)value).Cast<object>()];
}
