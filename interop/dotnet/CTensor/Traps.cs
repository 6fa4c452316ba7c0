namespace CTensor;

// Visual Basic converts any enum to a number, and so would take a dtype or a side for the padding. These overloads win
// against the real ones, and stop the compiler. The generated methods have their own.
public sealed partial class Batch
{
    /// <exclude/>
    [Obsolete(ByName.EnumIsNoNumber, error: true), EditorBrowsable(EditorBrowsableState.Never)]
    public static object From<T>(object rows, DType dtype, T option)
        where T : struct, Enum => throw new NotSupportedException();

    /// <exclude/>
    [Obsolete(ByName.EnumIsNoNumber, error: true), EditorBrowsable(EditorBrowsableState.Never)]
    public object Mask<T>(T option)
        where T : struct, Enum => throw new NotSupportedException();
}

public sealed partial class Ragged
{
    /// <exclude/>
    [Obsolete(ByName.EnumIsNoNumber, error: true), EditorBrowsable(EditorBrowsableState.Never)]
    public object ToBatch<T>(T option)
        where T : struct, Enum => throw new NotSupportedException();

    /// <exclude/>
    [Obsolete(ByName.EnumIsNoNumber, error: true), EditorBrowsable(EditorBrowsableState.Never)]
    public object ToBatch<T>(Scalar padValue, T option)
        where T : struct, Enum => throw new NotSupportedException();
}

public sealed partial class Pack
{
    /// <exclude/>
    [Obsolete(ByName.EnumIsNoNumber, error: true), EditorBrowsable(EditorBrowsableState.Never)]
    public object Mask<T>(T option)
        where T : struct, Enum => throw new NotSupportedException();

    /// <exclude/>
    [Obsolete(ByName.EnumIsNoNumber, error: true), EditorBrowsable(EditorBrowsableState.Never)]
    public static object From<T>(object rows, long length, T option)
        where T : struct, Enum => throw new NotSupportedException();
}

public sealed partial class Tensor
{
    /// <exclude/>
    [Obsolete(ByName.EnumIsNoNumber, error: true), EditorBrowsable(EditorBrowsableState.Never)]
    public static object PadSequence<T>(object sequences, T option)
        where T : struct, Enum => throw new NotSupportedException();

    /// <exclude/>
    [Obsolete(ByName.EnumIsNoNumber, error: true), EditorBrowsable(EditorBrowsableState.Never)]
    public static object PadSequence<T>(object sequences, bool batchFirst, T option)
        where T : struct, Enum => throw new NotSupportedException();
}
