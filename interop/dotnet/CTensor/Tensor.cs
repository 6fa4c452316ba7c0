namespace CTensor;

/// <summary>
/// An array of numbers with up to 32 axes, in native memory, with PyTorch's operations. Any thread may use it.
/// A view shares its base's memory, and stays valid when the base is disposed.
/// </summary>
/// <example><code>
/// using var scope = Scope.Open();
/// Tensor states = Tensor.From(new[] { new[] { 1f, 2f }, new[] { 3f, 4f } });
/// long[] best = states.Argmax(1).ToArray&lt;long[]&gt;();
/// </code></example>
[DebuggerDisplay("{Summary,nq}")]
[DebuggerTypeProxy(typeof(DebuggerView))]
public sealed unsafe partial class Tensor : NativeObject
{
    private static readonly Function Represent = new("Tensor.__repr__");
    private static readonly Function GetStorageOffset = new("Tensor.storage_offset");
    private static readonly Function GetThreads = new("get_num_threads");
    private static readonly Function SetThreads = new("set_num_threads");
    private static readonly Function Promote = new("promote_types");
    private static readonly Function PromoteOperands = new("result_type");
    private static readonly Function AllowsCast = new("can_cast");

    internal Tensor(ulong handle, NativeObject? whole = null)
        : base(handle, whole)
    {
    }

    /// <summary>How many tensors, batches and generators are not yet freed. It exposes leaks.</summary>
    public static long LiveCount
    {
        get
        {
            Collector.Settle();
            return Core.Table->LiveHandles();
        }
    }

    /// <summary>The bytes that tensors hold, those of loaded files and wrapped memory included.</summary>
    public static long LiveBytes
    {
        get
        {
            Collector.Settle();
            return Core.Table->LiveBytes();
        }
    }

    /// <summary>How many threads a large operation may use. Results do not depend on it.</summary>
    public static int NumThreads
    {
        get => (int)Call.To(GetThreads).ToLong();
        set => Call.To(SetThreads).With((long)value).Run();
    }

    /// <summary>The size of each axis, as a new array.</summary>
    public long[] Shape => Describe(out Info info).Shape.ToArray();

    /// <summary>The step of each axis in elements, as a new array. A step may be zero or negative.</summary>
    public long[] Strides => Describe(out Info info).Strides.ToArray();

    /// <summary>The type of the elements.</summary>
    public DType DType => Describe(out _).DType;

    /// <summary>The number of axes.</summary>
    public int Ndim => Describe(out _).Rank;

    /// <summary>The number of elements.</summary>
    public long Numel => Describe(out _).Count;

    /// <summary>The bytes of one element.</summary>
    public int ElementSize => DType.Size();

    /// <summary>The position of the first element in the storage, in elements.</summary>
    public long StorageOffset => Call.To(GetStorageOffset).With(this).ToLong();

    /// <summary>Whether the dtype is one of the four for real numbers.</summary>
    public bool IsFloatingPoint => DType.IsFloatingPoint();

    /// <summary>Whether the elements lie side by side in row-major order.</summary>
    public bool IsContiguous => Describe(out _).IsContiguous;

    /// <summary>Whether writes are refused.</summary>
    public bool IsReadOnly => Describe(out _).IsReadOnly;

    /// <summary>The address of the first element, valid until this tensor is disposed or collected.</summary>
    public nint DataPtr => (nint)Describe(out _).Data;

    // A debugger stops all other threads, one of which may hold the GIL. So this calls nothing that waits for it.
    internal string Summary => IsDisposed ? "disposed" : Literal?.ToString() ?? $"{DType} {Axes.Format(Shape)}";

    /// <summary>The dtype that arithmetic on tensors of these two dtypes gives.</summary>
    public static DType PromoteTypes(DType type1, DType type2) => Call.To(Promote).With(type1).With(type2).ToDType();

    /// <summary>The dtype that arithmetic on these two tensors or numbers gives.</summary>
    public static DType ResultType(Tensor tensor1, Tensor tensor2) =>
        Call.To(PromoteOperands).WithData(tensor1).WithData(tensor2).ToDType();

    /// <summary>Whether a result of one dtype may be written into a tensor of the other, as by <c>Add_</c>.</summary>
    public static bool CanCast(DType from, DType to) => Call.To(AllowsCast).With(from).With(to).ToBool();

    /// <summary>The size of one axis. A negative <paramref name="dim"/> counts from the last.</summary>
    public long Size(long dim)
    {
        ReadOnlySpan<long> shape = Describe(out Info info).Shape;
        return dim >= -shape.Length && dim < shape.Length
            ? shape[(int)(dim < 0 ? dim + shape.Length : dim)]
            : throw Errors.For(Status.Index, $"dimension {dim} is out of range for shape {Axes.Format(shape)}");
    }

    /// <summary>The elements as Python prints them; a large tensor is abridged.</summary>
    public override string ToString() => IsDisposed ? "tensor(disposed)" : Call.To(Represent).With(this).ToText();

    /// <summary>Fills <paramref name="info"/>, and refers to it.</summary>
    internal ref readonly Info Describe([UnscopedRef] out Info info)
    {
        Core.Describe(Handle, out info);
        GC.KeepAlive(this);
        return ref info;
    }

    /// <summary>Stands in for the properties, some of which make tensors.</summary>
    private sealed class DebuggerView(Tensor tensor)
    {
        private const int MostElements = 1000;

        public long[] Shape => tensor.Shape;

        public long[] Strides => tensor.Strides;

        public DType DType => tensor.DType;

        public object[] FirstElements => [.. Enumerable.Range(0, (int)Math.Min(tensor.Numel, MostElements)).Select(At)];

        private object At(int flat)
        {
            long[] position = Shape;
            long rest = flat;
            for (int axis = position.Length - 1; axis >= 0; axis--)
            {
                (rest, position[axis]) = Math.DivRem(rest, position[axis]);
            }
            return tensor.IsFloatingPoint ? tensor.Item<double>(position)
                : DType == DType.UInt64 ? tensor.Item<ulong>(position)
                : (object)tensor.Item<long>(position);
        }
    }
}
