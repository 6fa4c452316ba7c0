namespace CTensor;

/// <summary>The loop that adds all items of one type to a column. Those for plain rows inline each copy.</summary>
internal class Filling<TItem>
{
    public static Filling<TItem> Chosen { get; } = Column.RowElement(typeof(TItem)) is not Type element ? new()
        : typeof(TItem).IsValueType ? Generics.New<Filling<TItem>>(typeof(StructFilling<,>), typeof(TItem), element)
        : Generics.New<Filling<TItem>>(typeof(TItem).IsArray ? typeof(ArrayFilling<>) : typeof(ListFilling<>), element);

    public virtual void AddAll(IEnumerable<TItem> items, Column column)
    {
        foreach (TItem item in items)
        {
            column.Add(item);
        }
    }
}

internal sealed class ArrayFilling<T> : Filling<T[]?>
    where T : unmanaged
{
    public override void AddAll(IEnumerable<T[]?> items, Column column)
    {
        foreach (T[]? row in items)
        {
            column.AddArray(row);
        }
    }
}

internal sealed class ListFilling<T> : Filling<List<T>?>
    where T : unmanaged
{
    public override void AddAll(IEnumerable<List<T>?> items, Column column)
    {
        foreach (List<T>? row in items)
        {
            column.AddList(row);
        }
    }
}

internal sealed class StructFilling<TRow, T> : Filling<TRow>
    where TRow : struct
    where T : unmanaged
{
    public override void AddAll(IEnumerable<TRow> items, Column column)
    {
        foreach (TRow row in items)
        {
            column.AddStruct<TRow, T>(row);
        }
    }
}
