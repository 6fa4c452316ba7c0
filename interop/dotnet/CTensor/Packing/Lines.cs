namespace CTensor;

/// <summary>Adjacent lines on the last axis of a padded batch. A row longer than the longest has changed.</summary>
internal readonly unsafe struct Lines(
    byte* values, long* lengths, long width, long longest, bool padsLeft, bool cutsLeft, Filler filler)
{
    public readonly byte* Values = values;
    public readonly long* Lengths = lengths;
    public readonly long Width = width;
    public readonly long Longest = longest;
    public readonly bool PadsLeft = padsLeft;
    public readonly bool CutsLeft = cutsLeft;
    public readonly Filler Filler = filler;

    /// <summary>Writes a row of elements of <paramref name="size"/> bytes into a line, cut and padded.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Put(long index, ref byte first, long length, int size)
    {
        long kept = Math.Min(length, Width);
        byte* line = Values + (index * Width * size);
        Lengths[index] = kept;
        AnyCopy.Copy(
            ref line[PadsLeft ? (Width - kept) * size : 0],
            ref Unsafe.Add(ref first, (nint)(CutsLeft ? (length - kept) * size : 0)), (nuint)(kept * size));
        if (Filler.IsActive)
        {
            Filler.FillGap(line, kept);
        }
    }
}

/// <summary>Writes the padding of a line while that is in the cache. The default one writes nothing.</summary>
/// <param name="bits">One element of padding, in its first bytes.</param>
/// <param name="size">The bytes of an element.</param>
/// <param name="itemLength">The elements of each item of a line.</param>
/// <param name="width">The items of a line.</param>
/// <param name="padsLeft">Whether the padding comes first.</param>
internal readonly unsafe struct Filler(long bits, int size, long itemLength, long width, bool padsLeft)
{
    public bool IsActive => size != 0;

    /// <summary>Fills what <paramref name="kept"/> items leave of a line.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void FillGap(byte* line, long kept)
    {
        byte* gap = padsLeft ? line : line + (kept * itemLength * size);
        long count = (width - kept) * itemLength;
        if (count <= 0)
        {
            return;
        }
        if (bits == 0)
        {
            NativeMemory.Clear(gap, (nuint)(count * size));
        }
        else
        {
            Repeat(gap, count);
        }
    }

    private static void Repeat<T>(T* target, long count, T element)
        where T : unmanaged
    {
        for (; count > 0; count -= int.MaxValue, target += int.MaxValue)
        {
            new Span<T>(target, (int)Math.Min(count, int.MaxValue)).Fill(element);
        }
    }

    private void Repeat(byte* target, long count)
    {
        switch (size)
        {
            case 1:
                Repeat(target, count, (byte)bits);
                break;
            case 2:
                Repeat((short*)target, count, (short)bits);
                break;
            case 4:
                Repeat((int*)target, count, (int)bits);
                break;
            default:
                Repeat((long*)target, count, bits);
                break;
        }
    }
}
