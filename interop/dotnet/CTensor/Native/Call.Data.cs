namespace CTensor;

internal sealed partial class Call
{
    /// <summary>Rows are one object, though they can be enumerated.</summary>
    public Call With<TRows>(Rows<TRows> rows, [CallerArgumentExpression(nameof(rows))] string? name = null)
        where TRows : Rows<TRows> => With((NativeObject)rows, name);

    public Call WithOptional<TRows>(Rows<TRows>? rows)
        where TRows : Rows<TRows> => WithOptional((NativeObject?)rows);
}
