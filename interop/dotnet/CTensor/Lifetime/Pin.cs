namespace CTensor;

/// <summary>Keeps a tensor's memory valid until disposed, even if another thread disposes the tensor.</summary>
internal readonly unsafe struct Pin : IDisposable
{
    public Pin(Tensor tensor, out Info info)
        : this(tensor.Handle, out info) => GC.KeepAlive(tensor);

    public Pin(ulong handle, out Info info)
    {
        fixed (Info* filled = &info)
        {
            Core.Table->Pin(handle, filled).Check();
        }
        Handle = handle;
    }

    public ulong Handle { get; }

    public void Dispose() => Core.Table->Unpin(Handle);
}

/// <summary>A tensor's elements side by side in a given dtype: its own memory if that fits, else a copy.</summary>
internal sealed unsafe class PinnedBlock : IDisposable
{
    private static readonly Function Copy = new("tensor");

    private readonly DType dtype;
    private readonly Pin pin;

    public PinnedBlock(Tensor tensor, DType? wanted = null, bool copies = false)
    {
        pin = new Pin(tensor, out Info info);
        dtype = wanted ?? info.DType;
        if (copies || info.DType != dtype || !info.IsContiguous)
        {
            ulong copy;
            using (pin)
            {
                copy = TryCast(info, dtype);
            }
            copy = copy != 0 ? copy : Call.To(Copy).With(tensor).With(dtype).ToHandle();
            try
            {
                pin = new Pin(copy, out info);
            }
            finally
            {
                Core.Release(copy);
            }
        }
        Data = info.Data;
        Shape = info.Shape.ToArray();
    }

    public byte* Data { get; }

    public long[] Shape { get; }

    public Node Node => Node.Of(ref *Data, dtype, Shape);

    public void Dispose() => pin.Dispose();

    /// <summary>A small block needs no call into Python. Gives 0 otherwise, and for a number out of range.</summary>
    private static ulong TryCast(in Info info, DType dtype)
    {
        const int MostElements = 4096;
        if (!info.IsContiguous || info.Count > MostElements
            || Core.TryEmpty(dtype, info.Shape, out ulong copy, out byte* target) != Status.Ok)
        {
            return 0;
        }
        if (Core.Convert(target, dtype, ref *info.Data, info.DType, info.Count) == Status.Ok)
        {
            return copy;
        }
        Core.Release(copy);
        return 0;
    }
}
