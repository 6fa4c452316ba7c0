namespace CTensor;

/// <summary>A handle that has no object yet. One in a result belongs to the caller.</summary>
internal sealed record RawHandle(ulong Number);

internal sealed unsafe partial class Call
{
    /// <summary>Rows are one object, though they can be enumerated.</summary>
    public Call With<TRows>(Rows<TRows> rows, [CallerArgumentExpression(nameof(rows))] string? name = null)
        where TRows : Rows<TRows> => With((NativeObject)rows, name);

    public Call WithOptional<TRows>(Rows<TRows>? rows)
        where TRows : Rows<TRows> => WithOptional((NativeObject?)rows);

    /// <summary>
    /// One image as jagged arrays goes as one tensor, so that the core does not take its lines for images.
    /// </summary>
    public Call WithImages(IEnumerable<object> images) =>
        images is Array[][] { Length: > 0 } lines && lines[0] is [{ Rank: 1, Length: >= 1 and <= 4 } pixel, ..]
        && Elements.Find(pixel.GetType().GetElementType()!) != null
            ? WithData(images)
            : With(images);

    /// <summary>Passes nulls, numbers, text, dtypes and objects, in arrays and dictionaries of any depth.</summary>
    public Call WithTree(object tree) => Add(tree, nameof(tree), static (call, tree) => call.EncodeTree(tree));

    /// <summary>The reverse of <see cref="WithTree"/>. Integers are longs, and objects are raw handles.</summary>
    public object? ToTree() => Invoke(Decode);

    private static object? Decode(Value value) => value.Kind switch
    {
        ValueKind.None => null,
        ValueKind.Text => value.Text,
        ValueKind.DType => (DType)value.Bits,
        ValueKind.Handle => new RawHandle((ulong)value.Bits),
        ValueKind.List => Array.ConvertAll(value.Items.ToArray(), Decode),
        ValueKind.Map => value.Items.ToArray().Chunk(2).ToDictionary(pair => pair[0].Text, pair => Decode(pair[1])),
        _ => Scalar.From((int)value.Kind, value.Bits)!.Value.Box(),
    };

    private Value EncodeTree(object? tree) => tree switch
    {
        null => default,
        string text => Encode(text),
        DType dtype => Value.Of(dtype),
        RawHandle raw => new(ValueKind.Handle, (long)raw.Number),
        NativeObject item => Encode(item),
        long[] integers => Encode(integers),
        object?[] items => EncodeList(Array.ConvertAll(items, EncodeTree), static (_, value) => value),
        Dictionary<string, object?> map =>
            new(ValueKind.Map, EncodeTree(map.SelectMany(pair => new[] { pair.Key, pair.Value }).ToArray()).Bits,
                map.Count),
        _ => Scalar.From(tree)!.Value.Value,
    };
}
