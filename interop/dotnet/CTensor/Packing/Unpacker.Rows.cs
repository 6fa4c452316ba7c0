namespace CTensor;

// Uneven rows become jagged arrays.
internal abstract unsafe partial class Unpacker
{
    public static Array UnpackRows(NativeObject rows, Type arrayType)
    {
        Unpacker unpacker = For(arrayType);
        Array? direct = unpacker.TryCut(rows.Handle, arrayType);
        GC.KeepAlive(rows);
        if (direct != null)
        {
            return direct;
        }
        using var plain = new Ragged(Ragged.CopyOfRows(rows, unpacker.dtype));
        return unpacker.TryCut(plain.Handle, arrayType) ?? unpacker.Group(plain, arrayType);
    }

    private static Exception NotTheseAxes(Type arrayType, string axes) => Errors.For(
        Status.Shape,
        $"{arrayType.Name} does not fit rows of {axes}; take a jagged array with as many, such as int[][]");

    /// <summary>
    /// Makes the outer array of a jagged type, and gives the unpacker of its items. Else it gives null.
    /// </summary>
    protected virtual Array? NewJagged(long length, out Unpacker inner)
    {
        inner = this;
        return null;
    }

    /// <summary>Gives null unless the rows have one uneven axis, and values that need no copy first.</summary>
    private Array? TryCut(ulong handle, Type arrayType)
    {
        RowsInfo rows;
        if (Core.Table->TryPinRows(handle, &rows) == 0)
        {
            return null;
        }
        try
        {
            return rows.Values.DType == dtype && rows.Values.IsContiguous ? Cut(rows, arrayType) : null;
        }
        finally
        {
            Core.Table->Unpin(handle);
        }
    }

    private Array Cut(in RowsInfo rows, Type arrayType)
    {
        bool isPadded = rows.Layout != RowsLayout.EndToEnd;
        ReadOnlySpan<long> room = rows.Values.Shape[(isPadded ? 1 : 0)..];
        if (rank != room.Length + 1 || NewJagged(rows.Count, out Unpacker inner) is not Array result)
        {
            throw NotTheseAxes(arrayType, $"{room.Length + 1} axes");
        }
        Unsafe.SkipInit(out Axes shape);
        room.CopyTo(shape);
        long itemBytes = Axes.Product(room[1..]) * dtype.Size();
        ref Array first = ref Unsafe.As<byte, Array>(ref MemoryMarshal.GetArrayDataReference(result));
        for (long row = 0; row < rows.Count; row++)
        {
            long bound = rows.Bounds[row], length = isPadded ? bound : rows.Bounds[row + 1] - bound;
            long start = !isPadded ? bound : rows.Layout == RowsLayout.PaddedLeft ? room[0] - length : 0;
            if (start < 0 || (ulong)length > (ulong)Array.MaxLength || start > room[0] - length)
            {
                throw Errors.For(
                    Status.Shape, $"row {row} has length {length}, which its values or an array cannot hold");
            }
            shape[0] = length;
            if (room.Length > 1)
            {
                RequireRoom(shape[..room.Length], arrayType.GetElementType()!, dtype);
            }
            byte* next = rows.Values.Data + (((isPadded ? row * room[0] : 0) + start) * itemBytes);
            Unsafe.Add(ref first, (nint)row) = inner.Build(shape[..room.Length], ref next);
        }
        return result;
    }

    /// <summary>Of several uneven axes, the outer one deals out the rows of the next.</summary>
    private Array Group(Ragged rows, Type arrayType)
    {
        if (arrayType.GetElementType() is not { IsSZArray: true } groupType || !arrayType.IsSZArray || rank < 3)
        {
            throw NotTheseAxes(arrayType, "several uneven axes");
        }
        using Ragged inner = rows.Inner();
        (Array all, long[] offsets) = (UnpackRows(inner, groupType), rows.Offsets.ToArray<long[]>());
        Array result = NewJagged(offsets.Length - 1, out Unpacker groups)!;
        for (int row = 0; row < result.Length; row++)
        {
            Array group = groups.NewJagged(offsets[row + 1] - offsets[row], out _)!;
            Array.Copy(all, offsets[row], group, 0, group.Length);
            result.SetValue(group, row);
        }
        return result;
    }
}
