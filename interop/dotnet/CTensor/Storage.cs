using System.IO;

namespace CTensor;

/// <summary>What a stream or an array of bytes is written as. A path's ending says that for a file.</summary>
public enum FileFormat
{
    /// <summary>The safetensors format, which holds every dtype, and named tensors, rows and text.</summary>
    Safetensors,

    /// <summary>NumPy's format for one array.</summary>
    Npy,

    /// <summary>NumPy's archive of named arrays.</summary>
    Npz,
}

/// <summary>Writes tensors, rows, or a dictionary of such columns and text. The core knows the formats.</summary>
internal static unsafe class Saving
{
    private static readonly Function SaveFile = new("save");
    private static readonly Function SaveBytes = new("host.save_bytes");
    private static readonly Function Start = new("host.start_saving");
    private static readonly Function SavePart = new("host.save_part");
    private static readonly Function Finish = new("host.finish_saving");

    public static void ToFile(object data, string path) => Call.To(SaveFile).WithTree(data).With(path).Run();

    public static void ToStream(object data, Stream stream, FileFormat format = FileFormat.Safetensors)
    {
        ArgumentNullException.ThrowIfNull(stream);
        using Tensor bytes = Encode(data, format);
        using var block = new PinnedBlock(bytes);
        using var source = new UnmanagedMemoryStream(block.Data, block.Shape[0]);
        source.CopyTo(stream);
    }

    public static byte[] ToBytes(object data, FileFormat format = FileFormat.Safetensors)
    {
        using Tensor bytes = Encode(data, format);
        return bytes.ToArray<byte[]>();
    }

    /// <summary>
    /// The core replaces the file only at the finish, and cleans up if the writer is released before.
    /// </summary>
    public static void InParts<T>(IEnumerable<T> parts, Func<T, object> dataOf, string path)
    {
        ArgumentNullException.ThrowIfNull(parts);
        var writer = new RawHandle(Call.To(Start).With(path).ToHandle());
        try
        {
            foreach (T part in parts)
            {
                object data = dataOf(part ?? throw Errors.For(Status.Type, "a part is null"));
                Call.To(SavePart).WithTree(writer).WithTree(data).Run();
            }
            Call.To(Finish).WithTree(writer).Run();
        }
        finally
        {
            Core.Release(writer.Number);
        }
    }

    private static Tensor Encode(object data, FileFormat format) =>
        Call.To(SaveBytes).WithTree(data).With(format.ToString().ToLowerInvariant()).ToTensor();
}

/// <summary>What a file holds. It owns the handles, until one of its methods has turned them into a result.</summary>
internal readonly unsafe struct Loaded
{
    private static readonly Function LoadFile = new("host.load");
    private static readonly Function LoadBytes = new("host.load_bytes");

    private readonly string origin;
    private readonly Entry[] entries;

    private Loaded(string origin, Call call)
    {
        this.origin = origin;
        entries = [.. ((object?[])call.ToTree()!).Cast<object?[]>().Select(
            each => new Entry((string?)each[0], (string)each[1]!, each[2]!))];
    }

    public static Loaded From(string path, bool mmap, long? maxBytes = null) =>
        new(path, Call.To(LoadFile).With(path).With(mmap).WithOptional(maxBytes));

    public static Loaded From(ReadOnlySpan<byte> bytes, long? maxBytes = null)
    {
        using Tensor copy = Tensor.From(bytes);
        return From(copy, maxBytes);
    }

    public static Loaded From(Stream stream, long? maxBytes = null)
    {
        ArgumentNullException.ThrowIfNull(stream);
        if (!stream.CanSeek)
        {
            using var rest = new MemoryStream();
            stream.CopyTo(rest);
            return From(rest.GetBuffer().AsSpan(0, (int)rest.Length), maxBytes);
        }
        long length = Math.Max(stream.Length - stream.Position, 0);
        using Tensor bytes = Tensor.Empty([length], DType.UInt8);
        using var block = new PinnedBlock(bytes);
        for (long read = 0; read < length; read += int.MaxValue)
        {
            stream.ReadExactly(new Span<byte>(block.Data + read, (int)Math.Min(length - read, int.MaxValue)));
        }
        return From(bytes, maxBytes);
    }

    public T One<T>()
        where T : NativeObject => entries is [{ Name: null } only] && only.Is<T>() ? (T)only.Take() : throw Refuse();

    public Dictionary<string, Tensor> Tensors() =>
        Array.TrueForAll(entries, entry => entry.Name != null && entry.Is<Tensor>())
        ? entries.ToDictionary(entry => entry.Name!, entry => (Tensor)entry.Take())
        : throw Refuse();

    public Fields Fields() => Array.TrueForAll(entries, entry => entry is { Name: not null, Kind: not "pack" })
        ? CTensor.Fields.Of(
            entries.Select(entry => (entry.Name!, (Func<NativeObject, object>)entry.Take)).ToArray(), origin)
        : throw Refuse();

    private static Loaded From(Tensor bytes, long? maxBytes) =>
        new("the data", Call.To(LoadBytes).With(bytes).WithOptional(maxBytes));

    private Exception Refuse()
    {
        Core.Release([.. entries.Select(entry => entry.Value).OfType<RawHandle>().Select(handle => handle.Number)]);
        string content = entries switch
        {
            _ when Array.Exists(entries, entry => entry.Kind == "pack") => "a pack, which only Python loads",
            [(null, "tensor", _)] => "one tensor; use Tensor.Load()",
            [(null, "batch", _)] => "a batch; use Batch.Load()",
            [(null, _, _)] => "ragged rows; use Ragged.Load()",
            _ when Array.TrueForAll(entries, entry => entry.Is<Tensor>()) => "named tensors; use Tensor.LoadAll()",
            _ => "named columns; use Fields.Load()",
        };
        return Errors.For(Status.Value, $"{origin} holds {content}");
    }

    /// <param name="Name">Null if the file holds only this.</param>
    /// <param name="Kind">The core's word for it.</param>
    /// <param name="Value">A handle, or the strings of a text column.</param>
    private sealed record Entry(string? Name, string Kind, object Value)
    {
        public bool Is<T>() => Kind.Equals(typeof(T).Name, StringComparison.OrdinalIgnoreCase);

        public object Take(NativeObject? whole = null) =>
            Value is not RawHandle(ulong handle) ? Array.AsReadOnly((object?[])Value)
            : Is<Tensor>() ? new Tensor(handle, whole)
            : Is<Batch>() ? new Batch(handle, whole)
            : new Ragged(handle, whole);
    }
}
