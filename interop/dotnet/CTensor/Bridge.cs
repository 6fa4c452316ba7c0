namespace CTensor;

/// <summary>
/// What ctensor.interop calls through pythonnet, once for each conversion. A handle that crosses belongs to its
/// receiver, and a negative dtype stands for none. A number crosses as the kind and the bits of its ct_value.
/// pythonnet reaches an internal class only through an instance.
/// </summary>
internal sealed unsafe class Bridge
{
    private static readonly Function SameTensor = new("as_tensor");

    public ulong TableAddress() => (ulong)Core.Table;

    public ulong Dense(object data, int dtype, int nullKind, long nullBits) =>
        Packer.Dense(data, Asked(dtype), Scalar.From(nullKind, nullBits), Dialect.Python);

    public ulong Padded(object data, int dtype, ulong options, int nullKind, long nullBits)
    {
        try
        {
            var padding = new Padding { DType = Value.Of(Asked(dtype)), FromPython = options };
            return Packer.Padded(data, &padding, Scalar.From(nullKind, nullBits), dialect: Dialect.Python);
        }
        finally
        {
            Core.Release(options);
        }
    }

    public ulong Ragged(object data, int dtype, int nullKind, long nullBits) =>
        Packer.Ragged(data, Asked(dtype), Scalar.From(nullKind, nullBits), dialect: Dialect.Python);

    /// <summary>Gives 0 for data that cannot be shared.</summary>
    public ulong Share(object data) =>
        data is Tensor tensor ? Call.To(SameTensor).With(tensor).ToHandle() : Source.For(data.GetType()).TryShare(data);

    public Tensor Adopt(ulong handle) => new(handle);

    public object Unpack(ulong handle, bool jagged)
    {
        using var tensor = new Tensor(handle);
        int rank = tensor.Ndim;
        Type type = tensor.DType.ElementType();
        type = jagged || rank == 1
            ? Enumerable.Range(0, rank).Aggregate(type, (item, _) => item.MakeArrayType())
            : type.MakeArrayType(rank);
        return Unpacker.Unpack(tensor, type);
    }

    public int StatusOf(Exception error) => (int)Errors.StatusOf(error);

    public string MessageOf(Exception error) => Errors.PythonMessageOf(error);

    private static DType? Asked(int code) => code < 0 ? null : (DType)code;
}
