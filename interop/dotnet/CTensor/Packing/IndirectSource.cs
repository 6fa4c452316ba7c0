using System.Collections;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace CTensor;

/// <summary>A type whose items do not lie side by side. A stand-in is made once, and read in its place.</summary>
internal abstract class IndirectSource : Source
{
    /// <summary>Whether reading computes the items. The stand-in then holds copies of them.</summary>
    public bool IsLazy { get; init; }

    public abstract object? Read(object value, Reader reader);

    public override Node Open(object value, Reader reader) =>
        reader.Open(reader.StandInFor(value, this), Reader.StandIns);
}

/// <summary>
/// An array of structs that are not plain numbers, such as <c>Memory&lt;float&gt;</c> or <c>float?</c>.
/// </summary>
internal sealed class BoxingGridSource : IndirectSource
{
    public override object Read(object value, Reader reader)
    {
        Span<object?> boxes = GridSource.NewObjects(GridSource.ShapeOf((Array)value), out Array grid);
        int next = 0;
        foreach (object? item in (Array)value)
        {
            boxes[next++] = item;
        }
        return grid;
    }
}

/// <summary>Any other sequence.</summary>
internal sealed class EnumerableSource<T> : IndirectSource
{
    private readonly bool holdsNumbers = Elements.Stored(typeof(T)) != null;

    public EnumerableSource(bool isLazy) => IsLazy = isLazy;

    public override object Read(object value, Reader reader)
    {
        IEnumerable<T> items = value switch
        {
            Memory<T> memory => memory.ToArray(),
            ReadOnlyMemory<T> memory => memory.ToArray(),
            _ => ((IEnumerable)value).Cast<T>(),
        };
        if (holdsNumbers)
        {
            return IsLazy ? reader.Copier.ReadNumbers(items) : items.ToArray();
        }
        object?[] rows = IsLazy ? reader.Copier.ReadRows(items) : items.Select(item => (object?)item).ToArray();
        return rows is [] && !typeof(T).IsValueType ? Array.Empty<T>() : rows;
    }
}

internal sealed class TensorSource : IndirectSource
{
    public override object Read(object value, Reader reader) => reader.Pin((Tensor)value);
}

internal sealed class PinnedBlockSource : Source
{
    public override Node Open(object value, Reader reader) => ((PinnedBlock)value).Node;
}

/// <summary>The documents, elements and nodes of System.Text.Json. Numbers are long, ulong or double.</summary>
internal sealed class JsonSource : IndirectSource
{
    /// <summary>It goes by the name, so that other programs need not load that assembly.</summary>
    public static bool Knows(Type type) =>
        !type.IsArray && type.Namespace is "System.Text.Json" or "System.Text.Json.Nodes";

    public override object? Read(object value, Reader reader) => value switch
    {
        JsonDocument document => document.RootElement,
        JsonElement { ValueKind: JsonValueKind.Array } array => array.EnumerateArray().Select(Plain).ToArray(),
        JsonElement element => Plain(element),
        JsonArray array => array.ToArray(),
        JsonValue leaf => leaf.GetValue<object>(),
        _ => new JsonObjectValue(),
    };

    private static object? Plain(JsonElement element) => element.ValueKind switch
    {
        JsonValueKind.Number when element.TryGetInt64(out long integer) => integer,
        JsonValueKind.Number when element.TryGetUInt64(out ulong integer) => integer,
        JsonValueKind.Number => element.GetDouble(),
        JsonValueKind.True or JsonValueKind.False => element.GetBoolean(),
        JsonValueKind.Null or JsonValueKind.Undefined => null,
        JsonValueKind.String => element.GetString(),
        JsonValueKind.Array => element,
        _ => new JsonObjectValue(),
    };

    /// <summary>Reads as neither a number nor a sequence.</summary>
    internal sealed class JsonObjectValue;
}
