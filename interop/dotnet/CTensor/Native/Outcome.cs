namespace CTensor;

/// <summary>
/// Checks the kind of a result that is a tensor or rows, as the data decides. Each takes the handle over, and says
/// what to write instead if it is the other kind.
/// </summary>
internal static unsafe class Outcome
{
    public const string OneRow = "an index without axes chooses one row; pass it as an integer";

    public static Tensor Tensor(ulong handle, string advice) =>
        IsTensor(handle) ? new(handle) : throw Refuse(handle, $"the result has an uneven axis; {advice}");

    public static ulong Rows(ulong handle, string advice) =>
        IsTensor(handle) ? throw Refuse(handle, $"the result has no uneven axis; {advice}") : handle;

    private static bool IsTensor(ulong handle)
    {
        Info info;
        return Core.Table->Describe(handle, &info) == Status.Ok;
    }

    private static Exception Refuse(ulong handle, string message)
    {
        Core.Release(handle);
        return Errors.For(Status.Type, message);
    }
}
