using System.IO;

namespace CTensor;

public sealed partial class Fields
{
    /// <summary>Reads the columns of a <c>.safetensors</c> or <c>.npz</c> file, which have equally many rows.</summary>
    /// <inheritdoc cref="Tensor.Load(string, bool)" path="/param|/exception"/>
    public static Fields Load(string path, bool mmap = false) => Loaded.From(path, mmap).Fields();

    /// <summary>Reads fields from the rest of a stream, which stays open.</summary>
    public static Fields Load(Stream stream) => Loaded.From(stream).Fields();

    /// <summary>Reads fields from the bytes of a file.</summary>
    public static Fields Load(ReadOnlySpan<byte> bytes) => Loaded.From(bytes).Fields();

    /// <summary>Writes the samples of all parts, one part at a time. Their rows are stored without padding.</summary>
    /// <param name="parts">They are read once, and each may be disposed when the next is asked for.</param>
    /// <param name="path">A <c>.safetensors</c> file. It is replaced only when all parts are written.</param>
    public static void Save(IEnumerable<Fields> parts, string path) =>
        Saving.InParts(parts, part => part.Stored(isPart: true), path);

    /// <summary>Writes the fields to a <c>.safetensors</c> file, atomically.</summary>
    /// <exception cref="ArgumentException">A list holds something that is no string.</exception>
    public void Save(string path) => Saving.ToFile(Stored(), path);

    /// <summary>Writes the fields in the safetensors format to a stream, which stays open.</summary>
    public void Save(Stream stream) => Saving.ToStream(Stored(), stream);

    /// <summary>Gives the bytes of a <c>.safetensors</c> file of the fields.</summary>
    public byte[] SaveBytes() => Saving.ToBytes(Stored());

    /// <summary>Each column is made with the result as its whole.</summary>
    internal static Fields Of((string Name, Func<NativeObject, object> Make)[] columns, string origin)
    {
        var fields = new Fields(Array.ConvertAll(columns, column => column.Name), 0);
        for (int i = 0; i < columns.Length; i++)
        {
            fields.Set(i, columns[i].Make(fields));
        }
        long[] counts = [.. fields.Columns().Select(column => column.Value switch
        {
            Tensor tensor => tensor.Shape is [long rows, ..] ? rows : -1,
            Batch batch => batch.Count,
            Ragged ragged => ragged.Count,
            var list => ((IReadOnlyList<object?>)list!).Count,
        })];
        fields.Count = counts.FirstOrDefault();
        int other = Array.FindIndex(counts, count => count < 0 || count != fields.Count);
        if (other < 0)
        {
            return fields;
        }
        fields.Dispose();
        string fault = counts[other] < 0 ? "no axis" : $"{counts[other]} rows, but {columns[0].Name} has {counts[0]}";
        throw Errors.For(Status.Value, $"in {origin}, {columns[other].Name} has {fault}; use Tensor.LoadAll()");
    }

    private static string TextOf(object? item, int row, string name) => item as string ?? throw Errors.For(
        Status.Type,
        $"samples[{row}].{name} is {(item == null ? "null" : $"a {item.GetType()}")}, "
        + "but a file holds only numbers and strings");

    /// <summary>In parts, even rows too are saved as rows, since those of the next part may not be even.</summary>
    private Dictionary<string, object?> Stored(bool isPart = false)
    {
        _ = Handle;
        if (isPart && AddedMask != null)
        {
            throw Errors.For(
                Status.Value, $"parts are stored without padding, so add the mask {AddedMask} after loading");
        }
        return Enumerable.Range(0, names.Length).ToDictionary(i => names[i], object? (i) => parts[i] switch
        {
            null => lists![i]!.Select((item, row) => TextOf(item, row, names[i])).ToArray(),
            Tensor { Ndim: > 1 } when isPart && !isPacked => BatchAt(i),
            var part => part,
        });
    }
}
