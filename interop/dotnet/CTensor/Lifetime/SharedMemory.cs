using System.Buffers;

namespace CTensor;

/// <summary>Makes tensors on the user's memory, which stays pinned until their last view is gone.</summary>
internal static unsafe class SharedMemory
{
    /// <summary>A null shape stands for the array's own.</summary>
    public static ulong Share(Array array, long[]? shape)
    {
        DType dtype = Elements.Stored(array.GetType().GetElementType()!) ?? throw Errors.For(
            Status.Type,
            $"only one block of numbers can be shared, not a {array.GetType()}; use Tensor.From() to copy");
        shape = Resolve(shape, GridSource.ShapeOf(array));
        GCHandle pinned = GCHandle.Alloc(array, GCHandleType.Pinned);
        return Share(new MemoryHandle((void*)pinned.AddrOfPinnedObject(), pinned), dtype, shape, readOnly: false);
    }

    public static ulong Share<T>(ReadOnlyMemory<T> memory, long[]? shape, bool readOnly)
    {
        DType dtype = Elements.Stored(typeof(T)) ?? throw Elements.Unsupported(typeof(T));
        shape = Resolve(shape, [memory.Length, .. Elements.AxesOf(typeof(T))]);
        return Share(memory.Pin(), dtype, shape, readOnly);
    }

    /// <summary><paramref name="release"/> runs with the last view's end, and not after a failure.</summary>
    public static ulong Share(MemoryHandle memory, DType dtype, long[] shape, bool readOnly, Action? release = null)
    {
        GCHandle context = GCHandle.Alloc(new Loan(memory, release));
        try
        {
            Collector.Relieve();
            ulong handle;
            fixed (long* extents = shape)
            {
                Core.Table->Wrap(
                    memory.Pointer, dtype, shape.Length, extents, readOnly ? 1 : 0, &OnRelease, (nint)context,
                    &handle).Check();
            }
            return handle;
        }
        catch
        {
            context.Free();
            memory.Dispose();
            throw;
        }
    }

    /// <summary>Gives a copy, so that no other thread can change the shape once it is checked.</summary>
    private static long[] Resolve(long[]? asked, long[] own)
    {
        long[] shape = [.. asked ?? own];
        long count = Axes.Product(own);
        int open = Array.IndexOf(shape, -1);
        double given = shape.Where((_, axis) => axis != open).Aggregate(1.0, (size, extent) => size * extent);
        if (open >= 0 && given > 0)
        {
            shape[open] = (long)(count / given);
            given *= shape[open];
        }
        return given == count && shape.All(extent => extent >= 0)
            ? shape
            : throw Errors.For(Status.Shape, $"shape {Axes.Format(asked)} does not fit {count} elements");
    }

    [UnmanagedCallersOnly]
    private static void OnRelease(nint address)
    {
        var context = (GCHandle)address;
        var loan = (Loan)context.Target!;
        context.Free();
        try
        {
            loan.Memory.Dispose();
        }
        catch (ObjectDisposedException)
        {
            // The memory's owner is gone already, and there is no caller to tell.
        }
        loan.Release?.Invoke();
    }

    /// <summary>As a type of this assembly, it keeps the assembly loaded while the core may still call back.</summary>
    private sealed record Loan(MemoryHandle Memory, Action? Release);
}
