using System.Collections;
using System.Globalization;
using System.Runtime.CompilerServices;

internal static class Check
{
    public static void True(bool condition, [CallerArgumentExpression(nameof(condition))] string? text = null)
    {
        if (!condition)
        {
            throw new CheckFailure($"not true: {text}");
        }
    }

    public static void Equal<T>(T expected, T actual)
    {
        if (Show(expected) != Show(actual))
        {
            throw new CheckFailure($"expected {Show(expected)}, but got {Show(actual)}");
        }
    }

    /// <summary>Compares the elements, written as nested lists, and the dtype if one is given.</summary>
    public static void Holds(string expected, Tensor tensor, DType? dtype = null)
    {
        Equal(expected, Show(tensor, []));
        Equal(dtype ?? tensor.DType, tensor.DType);
    }

    public static void Holds(string expected, Ragged rows) =>
        Equal(expected, Join(Enumerable.Range(0, (int)rows.Count).Select(row => Show(rows[row], []))));

    /// <summary>The exception must have exactly this type, and its message must hold <paramref name="text"/>.</summary>
    public static void Throws<TException>(string text, Action action)
        where TException : Exception
    {
        try
        {
            action();
        }
        catch (TException error) when (error.GetType() == typeof(TException) && error.Message.Contains(text))
        {
            return;
        }
        throw new CheckFailure($"expected a {typeof(TException).Name} about \"{text}\"");
    }

    public static void CollectGarbage()
    {
        _ = Tensor.LiveCount; // the thread lets go of the disposed tensors behind its latest spans
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    /// <summary>Runs work on threads that no scope follows, and fails if one of them does.</summary>
    public static void OnThreads(int count, Action<int> work)
    {
        using var start = new Barrier(count);
        var threads = new Thread[count];
        Task[] tasks;
        using (ExecutionContext.SuppressFlow())
        {
            tasks = [.. Enumerable.Range(0, count).Select(number => Task.Factory.StartNew(
                () =>
                {
                    threads[number] = Thread.CurrentThread;
                    start.SignalAndWait();
                    work(number);
                },
                TaskCreationOptions.LongRunning))];
        }
        Task.WaitAll(tasks);

        // A task completes before its thread ends.
        Array.ForEach(threads, thread => thread.Join());
    }

    // Element by element through Item, which shares no code with the unpacker.
    private static string Show(Tensor tensor, long[] position) => position.Length == tensor.Ndim
        ? Show(tensor.IsFloatingPoint ? tensor.Item<double>(position)
            : tensor.DType == DType.UInt64 ? tensor.Item<ulong>(position)
            : (object)tensor.Item<long>(position))
        : Join(Enumerable.Range(0, (int)tensor.Size(position.Length)).Select(i => Show(tensor, [.. position, i])));

    private static string Show(object? value) => value switch
    {
        string text => text,
        Array { Rank: > 1 } grid => $"{grid.GetLength(0)} rows of {Join(grid.Cast<object>().Select(Show))}",
        IEnumerable items => Join(items.Cast<object>().Select(Show)),
        _ => Convert.ToString(value, CultureInfo.InvariantCulture) ?? "",
    };

    private static string Join(IEnumerable<string> items) => $"[{string.Join(", ", items)}]";
}

internal sealed class CheckFailure(string message) : Exception(message);
