using System.IO;

namespace CTensor;

public sealed partial class Tensor
{
    /// <summary>Writes named tensors to a <c>.safetensors</c> or <c>.npz</c> file, atomically.</summary>
    public static void Save(IReadOnlyDictionary<string, Tensor> tensors, string path) =>
        Saving.ToFile(Named(tensors), path);

    /// <summary>Writes named tensors to a stream, which stays open.</summary>
    public static void Save(
        IReadOnlyDictionary<string, Tensor> tensors, Stream stream, FileFormat format = FileFormat.Safetensors) =>
        Saving.ToStream(Named(tensors), stream, format);

    /// <summary>Gives the bytes of a file of named tensors.</summary>
    public static byte[] SaveBytes(
        IReadOnlyDictionary<string, Tensor> tensors, FileFormat format = FileFormat.Safetensors) =>
        Saving.ToBytes(Named(tensors), format);

    /// <summary>Reads a file of one tensor, such as a <c>.npy</c>. Loading runs no code.</summary>
    /// <param name="path">The file.</param>
    /// <param name="mmap">Whether the result is read-only and lies on the file, which is read as it is used.</param>
    /// <exception cref="ArgumentException">The data is truncated, or of another kind.</exception>
    /// <exception cref="IOException">The file cannot be read.</exception>
    public static Tensor Load(string path, bool mmap = false) => Loaded.From(path, mmap).One<Tensor>();

    /// <summary>Reads one tensor from the rest of a stream, which stays open. The bytes tell their format.</summary>
    public static Tensor Load(Stream stream) => Loaded.From(stream).One<Tensor>();

    /// <summary>Reads one tensor from the bytes of a file. They tell their format.</summary>
    public static Tensor Load(ReadOnlySpan<byte> bytes) => Loaded.From(bytes).One<Tensor>();

    /// <summary>Reads the named tensors in a <c>.safetensors</c> or <c>.npz</c> file. Loading runs no code.</summary>
    /// <param name="path">The file.</param>
    /// <param name="maxBytes">Replaces the limit on what a compressed file may inflate to.</param>
    /// <param name="mmap">
    /// Whether the results are read-only and lie on the file, which is read as they are used.
    /// </param>
    /// <inheritdoc cref="Load(string, bool)" path="/exception"/>
    public static Dictionary<string, Tensor> LoadAll(string path, long? maxBytes = null, bool mmap = false) =>
        Loaded.From(path, mmap, maxBytes).Tensors();

    /// <summary>Reads named tensors from the rest of a stream, which stays open.</summary>
    public static Dictionary<string, Tensor> LoadAll(Stream stream, long? maxBytes = null) =>
        Loaded.From(stream, maxBytes).Tensors();

    /// <summary>Reads named tensors from the bytes of a file.</summary>
    public static Dictionary<string, Tensor> LoadAll(ReadOnlySpan<byte> bytes, long? maxBytes = null) =>
        Loaded.From(bytes, maxBytes).Tensors();

    /// <summary>Writes this tensor to a <c>.npy</c> or <c>.safetensors</c> file, atomically.</summary>
    public void Save(string path) => Saving.ToFile(this, path);

    /// <summary>Writes this tensor to a stream, which stays open.</summary>
    public void Save(Stream stream, FileFormat format = FileFormat.Npy) => Saving.ToStream(this, stream, format);

    /// <summary>Gives the bytes of a file of this tensor.</summary>
    public byte[] SaveBytes(FileFormat format = FileFormat.Npy) => Saving.ToBytes(this, format);

    private static Dictionary<string, object?> Named(IReadOnlyDictionary<string, Tensor> tensors)
    {
        ArgumentNullException.ThrowIfNull(tensors);
        return tensors.ToDictionary(
            pair => pair.Key,
            pair => (object?)pair.Value ?? throw Errors.For(Status.Type, $"the tensor named \"{pair.Key}\" is null"))!;
    }
}
