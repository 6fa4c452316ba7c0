using System.Runtime.Intrinsics;

namespace CTensor;

/// <summary>A way to copy one row, chosen once for all rows of a width.</summary>
internal interface ICopy
{
    static abstract void Copy(ref byte target, ref byte source, nuint bytes);
}

/// <summary>Copies one to two words' worth of bytes with two moves that may overlap.</summary>
internal readonly unsafe struct ShortCopy<TWord> : ICopy
    where TWord : unmanaged
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Copy(ref byte target, ref byte source, nuint bytes)
    {
        nuint last = bytes - (nuint)sizeof(TWord);
        TWord head = Unsafe.ReadUnaligned<TWord>(ref source);
        TWord tail = Unsafe.ReadUnaligned<TWord>(ref Unsafe.Add(ref source, last));
        Unsafe.WriteUnaligned(ref target, head);
        Unsafe.WriteUnaligned(ref Unsafe.Add(ref target, last), tail);
    }
}

internal readonly unsafe struct LongCopy : ICopy
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Copy(ref byte target, ref byte source, nuint bytes)
    {
        fixed (byte* to = &target, from = &source)
        {
            NativeMemory.Copy(from, to, bytes);
        }
    }
}

/// <summary>Chooses for each row. A short one would spend more on a call than on its bytes.</summary>
internal readonly unsafe struct AnyCopy : ICopy
{
    private const nuint LongestInline = 512;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Copy<T>(byte* target, ReadOnlySpan<T> row) => Copy(
        ref *target, ref Unsafe.As<T, byte>(ref MemoryMarshal.GetReference(row)),
        (nuint)row.Length * (nuint)Unsafe.SizeOf<T>());

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Copy(ref byte target, ref byte source, nuint bytes)
    {
        if (bytes - 16 <= 16)
        {
            ShortCopy<Vector128<byte>>.Copy(ref target, ref source, bytes);
        }
        else if (bytes - 8 < 8)
        {
            ShortCopy<long>.Copy(ref target, ref source, bytes);
        }
        else if (bytes - 32 <= LongestInline && Vector256.IsHardwareAccelerated)
        {
            nuint last = bytes - 32;
            for (nuint next = 0; next < last; next += 32)
            {
                Vector256.LoadUnsafe(ref source, next).StoreUnsafe(ref target, next);
            }
            Vector256.LoadUnsafe(ref source, last).StoreUnsafe(ref target, last);
        }
        else
        {
            LongCopy.Copy(ref target, ref source, bytes);
        }
    }
}
