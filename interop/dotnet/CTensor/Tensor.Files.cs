namespace CTensor;

public sealed partial class Tensor
{
    private static readonly Function SaveFile = new("save");
    private static readonly Function LoadFile = new("load", "max_bytes");

    /// <summary>Writes named tensors to a <c>.safetensors</c> or <c>.npz</c> file, atomically.</summary>
    public static void Save(IReadOnlyDictionary<string, Tensor> tensors, string path) =>
        Call.To(SaveFile).With(tensors).With(path).Run();

    /// <summary>Reads the tensor in a <c>.npy</c> file. Loading runs no code.</summary>
    /// <exception cref="ArgumentException">The file is truncated, or of another kind.</exception>
    /// <exception cref="System.IO.IOException">The file cannot be read.</exception>
    public static Tensor Load(string path) => Read(path, named: false, maxBytes: null)[0].Value;

    /// <summary>Reads the named tensors in a <c>.safetensors</c> or <c>.npz</c> file. Loading runs no code.</summary>
    /// <param name="path">The file.</param>
    /// <param name="maxBytes">Replaces the limit on what a compressed file may inflate to.</param>
    /// <inheritdoc cref="Load" path="/exception"/>
    public static Dictionary<string, Tensor> LoadAll(string path, long? maxBytes = null) =>
        new(Read(path, named: true, maxBytes));

    /// <summary>Writes this tensor to a <c>.npy</c> file, atomically.</summary>
    public void Save(string path) => Call.To(SaveFile).With(this).With(path).Run();

    private static KeyValuePair<string, Tensor>[] Read(string path, bool named, long? maxBytes)
    {
        (string? Name, ulong Handle)[] found = Call.To(LoadFile).With(path).WithOptional(maxBytes).ToNamedHandles();
        if (named == found is [(null, _)])
        {
            Core.Release(Array.ConvertAll(found, entry => entry.Handle));
            string content = named ? "one tensor; use Tensor.Load()" : "named tensors; use Tensor.LoadAll()";
            throw Errors.For(Status.Value, $"{path} holds {content}");
        }
        return Array.ConvertAll(found, entry => KeyValuePair.Create(entry.Name ?? "", new Tensor(entry.Handle)));
    }
}
