using System.Runtime.Intrinsics;

namespace CTensor;

/// <summary>Builds the arrays of one type, jagged, rectangular or both, from a contiguous tensor.</summary>
internal abstract unsafe partial class Unpacker
{
    private const int ArrayOverhead = 24;

    private static readonly TypeCache<Unpacker> Known = new(Create);

    private int rank;
    private DType dtype;

    public static Array Unpack(Tensor tensor, Type arrayType)
    {
        Unpacker unpacker = For(arrayType);
        tensor.Describe(out Info info);
        if (info.Rank != unpacker.rank)
        {
            throw Errors.For(
                Status.Shape,
                $"{arrayType.Name} has rank {unpacker.rank}, but the tensor has shape {Axes.Format(info.Shape)}; "
                + "reshape or flatten it first");
        }
        RequireRoom(info.Shape, arrayType, unpacker.dtype);
        using var block = new PinnedBlock(tensor, unpacker.dtype);
        byte* next = block.Data;
        return unpacker.Build(block.Shape, ref next);
    }

    /// <summary>Builds an array from the elements at <paramref name="next"/>, and moves past them.</summary>
    public abstract Array Build(ReadOnlySpan<long> shape, ref byte* next);

    protected static Unpacker For(Type arrayType) => Known[arrayType];

    protected static Array NewGrid(Type item, ReadOnlySpan<long> shape) => Array.CreateInstance(item, shape.ToArray());

    private static Unpacker Create(Type type)
    {
        if (!type.IsArray || (type.GetArrayRank() == 1 && !type.IsSZArray))
        {
            throw Errors.For(Status.Type, $"{type} is not an array type such as float[][] or float[,]");
        }
        Type item = type.GetElementType()!;
        Unpacker? inner = item.IsArray ? For(item) : null;
        DType dtype = inner?.dtype ?? Elements.Find(item) ?? throw Elements.Unsupported(item);
        var unpacker =
            Generics.New<Unpacker>(inner == null ? typeof(NumberUnpacker<>) : typeof(NestedUnpacker<>), item);
        unpacker.rank = type.GetArrayRank() + (inner?.rank ?? 0);
        unpacker.dtype = dtype;
        return unpacker;
    }

    // A broadcast or empty tensor can be tiny and still stand for more arrays than memory holds.
    private static void RequireRoom(ReadOnlySpan<long> shape, Type type, DType dtype)
    {
        double arrays = 1, bytes = 0;
        for (int axis = 0; type.IsArray; type = type.GetElementType()!)
        {
            bytes += arrays * ArrayOverhead;
            foreach (long extent in shape.Slice(axis, type.GetArrayRank()))
            {
                arrays *= extent <= Array.MaxLength ? extent : throw Errors.For(
                    Status.Shape, $"axis {axis} has length {extent}, but a C# array holds at most {Array.MaxLength}");
                axis++;
            }
        }
        bytes += arrays * dtype.Size();
        if (bytes > int.MaxValue && bytes > GC.GetGCMemoryInfo().TotalAvailableMemoryBytes)
        {
            throw Errors.For(
                Status.Memory, $"arrays of shape {Axes.Format(shape)} need {bytes:G3} bytes, more than there is");
        }
    }

    /// <summary>Fills the items of an outer array.</summary>
    protected virtual void BuildEach(Span<Array> items, ReadOnlySpan<long> shape, ref byte* next)
    {
        foreach (ref Array item in items)
        {
            item = Build(shape, ref next);
        }
    }

    private sealed class NestedUnpacker<TItem> : Unpacker
    {
        private readonly Unpacker inner = For(typeof(TItem));

        public override Array Build(ReadOnlySpan<long> shape, ref byte* next)
        {
            int axes = rank - inner.rank;
            Array array = axes == 1 ? new TItem[shape[0]] : NewGrid(typeof(TItem), shape[..axes]);
            ref Array first = ref Unsafe.As<byte, Array>(ref MemoryMarshal.GetArrayDataReference(array));
            inner.BuildEach(MemoryMarshal.CreateSpan(ref first, array.Length), shape[axes..], ref next);
            return array;
        }

        protected override Array? NewJagged(long length, out Unpacker items)
        {
            items = inner;
            return rank == inner.rank + 1 ? new TItem[length] : null;
        }
    }

    private sealed class NumberUnpacker<T> : Unpacker
        where T : unmanaged
    {
        // Zeroing a shorter array pays for itself: the copy into it is then faster by more than that took.
        private const int FewestBytesLeftUnzeroed = 8 << 10;

        public override Array Build(ReadOnlySpan<long> shape, ref byte* next)
        {
            Array array = rank == 1 ? NewRow((int)shape[0]) : NewGrid(typeof(T), shape);
            nuint bytes = (nuint)(Axes.Product(shape) * sizeof(T));
            AnyCopy.Copy(ref MemoryMarshal.GetArrayDataReference(array), ref *next, bytes);
            next += bytes;
            return array;
        }

        [MethodImpl(MethodImplOptions.AggressiveOptimization)]
        protected override void BuildEach(Span<Array> items, ReadOnlySpan<long> shape, ref byte* next)
        {
            if (rank > 1)
            {
                base.BuildEach(items, shape, ref next);
                return;
            }
            byte* source = next;
            nuint bytes = (nuint)(shape[0] * sizeof(T));
            next += (nuint)items.Length * bytes;
            switch (bytes)
            {
                case >= 8 and < 16:
                    Cut<ShortCopy<long>>(items, source, bytes);
                    break;
                case >= 16 and <= 32:
                    Cut<ShortCopy<Vector128<byte>>>(items, source, bytes);
                    break;
                default:
                    Cut<LongCopy>(items, source, bytes);
                    break;
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static T[] NewRow(int length) =>
            length < FewestBytesLeftUnzeroed / sizeof(T) ? new T[length] : GC.AllocateUninitializedArray<T>(length);

        [MethodImpl(MethodImplOptions.AggressiveOptimization | MethodImplOptions.NoInlining)]
        private static void Cut<TCopy>(Span<Array> items, byte* source, nuint bytes)
            where TCopy : struct, ICopy
        {
            int length = (int)(bytes / (nuint)sizeof(T));
            foreach (ref Array item in items)
            {
                T[] row = NewRow(length);
                TCopy.Copy(ref Unsafe.As<T, byte>(ref MemoryMarshal.GetArrayDataReference(row)), ref *source, bytes);
                source += bytes;
                item = row;
            }
        }
    }
}
