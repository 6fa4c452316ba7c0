using System.Buffers;
using System.Collections;

namespace CTensor;

/// <summary>A type whose items do not lie side by side. A stand-in is made once, and read in its place.</summary>
internal abstract class IndirectSource : Source
{
    /// <summary>Whether reading computes the items. The stand-in then holds copies of them.</summary>
    public bool IsLazy { get; set; }

    public abstract object? Read(object value, Reader reader);

    public override Node Open(object value, Reader reader) =>
        reader.Open(reader.StandInFor(value, this), Reader.StandIns);
}

/// <summary>A stand-in of this library's own making.</summary>
internal interface IStandIn
{
    Node Node { get; }
}

internal sealed class StandInSource : Source
{
    public override Node Open(object value, Reader reader) => ((IStandIn)value).Node;
}

/// <summary>Stands in for an object that cannot be read, until the measurer knows its place.</summary>
/// <param name="Fault">What follows "is" in the error.</param>
/// <param name="Status">The kind of error.</param>
internal sealed record Refusal(string Fault, Status Status = Status.Type) : IStandIn
{
    /// <inheritdoc cref="Source.HoldsNumbers"/>
    public bool HoldsNumbers { get; init; } = Status == Status.Overflow;

    public Node Node => default;

    /// <summary>Finds why a value gives an invalid node.</summary>
    public static Refusal Of(object value, Reader reader) => reader.SourceOf(value, Reader.StandIns) switch
    {
        IndirectSource indirect => Of(reader.StandInFor(value, indirect)!, reader),
        var source =>
            value as Refusal ?? new($"a {value.GetType()}, {source.Fault}") { HoldsNumbers = source.HoldsNumbers },
    };

    public Exception At(string place) => Errors.For(Status, $"{place} is {Fault}");
}

/// <summary>An array of several axes, whose items are structs but no plain numbers.</summary>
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

/// <summary>
/// A type that a function turns into other data. A user's function may reuse a buffer, and so is lazy.
/// </summary>
internal sealed class FunctionSource(Func<object, object?> function) : IndirectSource
{
    public override object? Read(object value, Reader reader) =>
        IsLazy ? reader.Copier.CopyResult(function(value)) : function(value);
}

/// <summary>Any other sequence.</summary>
internal sealed class EnumerableSource<T> : IndirectSource
{
    private readonly bool holdsNumbers = Elements.Stored(typeof(T)) != null;

    // An array of these has a source that needs no boxes.
    private readonly bool holdsConverted = SourceTable.ConversionOf(typeof(T)).Element != null;

    public override object Read(object value, Reader reader)
    {
        IEnumerable<T> items = value switch
        {
            IEnumerable<T> typed => typed,
            Memory<T> memory => memory.ToArray(),
            ReadOnlyMemory<T> memory => memory.ToArray(),
            ReadOnlySequence<T> sequence => sequence.ToArray(),
            ArrayList list => (T[])(object)list.ToArray(),
            _ => ((IEnumerable)value).Cast<T>(),
        };
        if (holdsNumbers || holdsConverted)
        {
            return IsLazy ? reader.Copier.ReadNumbers(items) : items.ToArray();
        }
        return IsLazy ? reader.Copier.ReadRows(items)
            : typeof(T).IsValueType ? items.Select(item => (object?)item).ToArray()
            : items as T[] ?? items.ToArray();
    }
}

internal sealed class TensorSource : IndirectSource
{
    public override object Read(object value, Reader reader) => reader.Own(new PinnedBlock((Tensor)value));
}

internal sealed class PinnedBlockSource : Source
{
    public override Node Open(object value, Reader reader) => ((PinnedBlock)value).Node;
}
