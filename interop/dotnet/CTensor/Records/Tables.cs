using System.Data;

namespace CTensor;

/// <summary>
/// The tables of System.Data. Only this class names their types, so that other programs need not load them.
/// </summary>
internal static class Tables
{
    /// <summary>A table's columns keep their types, even where all their values are missing.</summary>
    public static void Read(DataTable table, Field root)
    {
        DataColumn[] columns = [.. table.Columns.Cast<DataColumn>()];
        Field[] fields = root.Children =
            root.NewChildren(
                Array.ConvertAll(columns, column => (column.ColumnName, (Source?)Source.For(column.DataType))));
        foreach (DataRow row in table.Rows)
        {
            for (int i = 0; i < columns.Length && row.RowState != DataRowState.Deleted; i++)
            {
                fields[i].AddValue(row[columns[i]]);
            }
        }
    }

    /// <summary>
    /// The row is a <see cref="DataRow"/>, a <see cref="DataRowView"/> or an <see cref="IDataRecord"/>.
    /// </summary>
    public static KeyValuePair<string, object?>[] EntriesOf(object row) => row switch
    {
        DataRowView view => EntriesOf(view.Row),
        DataRow own =>
            [.. own.Table.Columns.Cast<DataColumn>().Select(column => Entry(column.ColumnName, own[column]))],
        _ => EntriesOf((IDataRecord)row),
    };

    private static KeyValuePair<string, object?>[] EntriesOf(IDataRecord record) =>
        [.. Enumerable.Range(0, record.FieldCount).Select(i => Entry(record.GetName(i), record.GetValue(i)))];

    private static KeyValuePair<string, object?> Entry(string name, object? value) => new(name, value);
}
