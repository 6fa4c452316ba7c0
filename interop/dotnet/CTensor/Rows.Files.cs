using System.IO;

namespace CTensor;

public abstract partial class Rows<TSelf>
{
    /// <summary>Reads rows from a <c>.safetensors</c> file, or ragged rows from Megatron's <c>.idx</c>.</summary>
    /// <inheritdoc cref="Tensor.Load(string, bool)" path="/param|/exception"/>
    public static TSelf Load(string path, bool mmap = false) => Loaded.From(path, mmap).One<TSelf>();

    /// <summary>Reads rows from the rest of a stream, which stays open.</summary>
    public static TSelf Load(Stream stream) => Loaded.From(stream).One<TSelf>();

    /// <summary>Reads rows from the bytes of a file.</summary>
    public static TSelf Load(ReadOnlySpan<byte> bytes) => Loaded.From(bytes).One<TSelf>();

    /// <summary>Writes the rows of all parts, one part at a time, as one <see cref="Ragged"/>.</summary>
    /// <inheritdoc cref="Fields.Save(IEnumerable{Fields}, string)" path="/param"/>
    public static void Save(IEnumerable<TSelf> parts, string path) => Saving.InParts(parts, part => part, path);

    /// <summary>Writes the rows to a <c>.safetensors</c> file, atomically.</summary>
    public void Save(string path) => Saving.ToFile(this, path);

    /// <summary>Writes the rows in the safetensors format to a stream, which stays open.</summary>
    public void Save(Stream stream) => Saving.ToStream(this, stream);

    /// <summary>Gives the bytes of a <c>.safetensors</c> file of the rows.</summary>
    public byte[] SaveBytes() => Saving.ToBytes(this);
}
