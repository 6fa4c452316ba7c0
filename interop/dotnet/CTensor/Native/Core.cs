namespace CTensor;

/// <summary>The connection to the Cython core, made on first use.</summary>
internal static unsafe class Core
{
    private static volatile Table* table;

    public static Table* Table => table != null ? table : Connect();

    /// <summary>Gives the handle of a new tensor whose elements are not set.</summary>
    public static Status TryEmpty(DType dtype, ReadOnlySpan<long> shape, out ulong handle, out byte* data)
    {
        fixed (long* extents = shape)
        fixed (ulong* made = &handle)
        fixed (byte** first = &data)
        {
            return Table->Empty(dtype, shape.Length, extents, made, first);
        }
    }

    /// <summary>Fills <paramref name="info"/>, and refers to it.</summary>
    public static ref readonly Info Describe(ulong tensor, [UnscopedRef] out Info info)
    {
        fixed (Info* filled = &info)
        {
            Table->Describe(tensor, filled).Check();
        }
        return ref info;
    }

    public static void Release(ulong handle) => Table->Release(&handle, 1);

    public static void Release(ReadOnlySpan<ulong> handles)
    {
        if (!handles.IsEmpty)
        {
            fixed (ulong* first = handles)
            {
                Table->Release(first, handles.Length);
            }
        }
    }

    /// <summary>Copies adjacent elements, with a cast if the dtypes differ. A value out of range fails.</summary>
    public static Status Convert(
        byte* target, DType targetType, ref byte source, DType sourceType, long count, long* misfit = null)
    {
        fixed (byte* first = &source)
        {
            if (sourceType == targetType)
            {
                NativeMemory.Copy(first, target, (nuint)(count * targetType.Size()));
                return Status.Ok;
            }
            long unwanted;
            return Table->ConvertChecked(
                target, targetType, first, sourceType, count, misfit == null ? &unwanted : misfit);
        }
    }

    // No static constructor: a failure must reach the caller as itself, and the next call may try again.
    private static Table* Connect() => table = Interpreter.Connect();
}
