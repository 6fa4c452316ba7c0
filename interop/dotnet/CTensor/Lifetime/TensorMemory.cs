using System.Buffers;

namespace CTensor;

/// <summary>Holds a pin on a tensor for as long as any Memory or MemoryHandle refers to it.</summary>
internal sealed unsafe class TensorMemory<T>(Tensor tensor, Pin pin, T* data, int length) : MemoryManager<T>
    where T : unmanaged
{
#pragma warning disable CA2015 // GetSpan sees to the spans
    ~TensorMemory() => Collector.UnpinLater(pin.Handle);
#pragma warning restore CA2015

    public override Memory<T> Memory => CreateMemory(length);

    public override Span<T> GetSpan()
    {
        // The tensor if it will do, so that the thread holds no memory once that is disposed.
        ThreadAccount.Own.KeepForSpan(tensor.IsDisposed ? this : tensor);
        return new(data, length);
    }

    public override MemoryHandle Pin(int elementIndex = 0)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan((uint)elementIndex, (uint)length, nameof(elementIndex));
        return new MemoryHandle(data + elementIndex, GCHandle.Alloc(this));
    }

    public override void Unpin()
    {
    }

    // Other copies of the Memory may still be in use, so only the finalizer lets go.
    protected override void Dispose(bool disposing)
    {
    }
}

/// <summary>Holds a pin on a tensor until it is disposed, and so is each MemoryHandle that it gave.</summary>
internal sealed unsafe class BorrowedMemory<T>(Pin pin, T* data, int length) : MemoryManager<T>
    where T : unmanaged
{
    private int holders = 1;
    private int disposed;

    public override Span<T> GetSpan() => disposed == 0 ? new(data, length) : throw Returned();

    public override MemoryHandle Pin(int elementIndex = 0)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan((uint)elementIndex, (uint)length, nameof(elementIndex));
        int seen;
        do
        {
            seen = Volatile.Read(ref holders);
            if (seen <= 0 || disposed != 0)
            {
                throw Returned();
            }
        }
        while (Interlocked.CompareExchange(ref holders, seen + 1, seen) != seen);
        return new MemoryHandle(data + elementIndex, pinnable: this);
    }

    // A tensor that wraps this memory ends its pin in a callback from the core, which must not call the core.
    public override void Unpin()
    {
        if (Interlocked.Decrement(ref holders) == 0)
        {
            disposed = 1;
            Collector.UnpinLater(pin.Handle);
        }
    }

    protected override void Dispose(bool disposing)
    {
        if (Interlocked.Exchange(ref disposed, 1) == 0 && Interlocked.Decrement(ref holders) == 0)
        {
            pin.Dispose();
        }
    }

    private static Exception Returned() => Errors.For(Status.Closed, "the borrowed memory was disposed");
}
