using System.IO;

namespace CTensor;

/// <summary>ct_status.</summary>
internal enum Status
{
    Ok,
    Ragged,
    Shape,
    Type,
    Value,
    Index,
    Memory,
    Closed,
    Overflow,
    ZeroDivision,
    IO,
    Runtime,
}

/// <summary>ct_language.</summary>
internal enum Language
{
    Python = 0,
    CSharp = 2,
}

/// <summary>Turns a status into its exception, and back.</summary>
internal static unsafe class Errors
{
    private const string StatusKey = "ctensor.status";
    private const string PythonKey = "ctensor.python";

    public static void Check(this Status status)
    {
        if (status != Status.Ok)
        {
            throw Last(status);
        }
    }

    public static Exception For(Status status, string message)
    {
        Exception error = status switch
        {
            Status.Ragged => new RaggedException(message),
            Status.Shape => new ShapeException(message),
            Status.Type or Status.Value => new ArgumentException(message),
            Status.Index => new IndexOutOfRangeException(message),
            Status.Memory => new OutOfMemoryException(message),
            Status.Closed => new ObjectDisposedException(null, message),
            Status.Overflow => new OverflowException(message),
            Status.ZeroDivision => new DivideByZeroException(message),
            Status.IO => new IOException(message),
            _ => new InvalidOperationException(message),
        };
        error.Data[StatusKey] = (int)status;
        return error;
    }

    /// <summary>Gives Ok for an exception that is not ours, such as one from the user's enumerable.</summary>
    public static Status StatusOf(Exception error) => error switch
    {
        OutOfMemoryException => Status.Memory,
        _ => (Status)(error.Data[StatusKey] as int? ?? 0),
    };

    /// <summary>The message for a caller in Python.</summary>
    public static string PythonMessageOf(Exception error) => error.Data[PythonKey] as string ?? error.Message;

    private static Exception Last(Status status)
    {
        Exception error = For(status, LastIn(Language.CSharp));
        error.Data[PythonKey] = LastIn(Language.Python);
        return error;
    }

    private static string LastIn(Language language) =>
        Marshal.PtrToStringUTF8((nint)Core.Table->LastErrorIn(language)) ?? "";
}
