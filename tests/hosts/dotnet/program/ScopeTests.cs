using System.Buffers;

/// <summary>What a scope must leave alone, and what outlives it.</summary>
internal static class ScopeTests
{
    public static void AStaticPersistsPastTheScopeThatMadeIt()
    {
        var weights = new Lazy<Tensor>(() => Tensor.Ones(1).Persist());
        Tensor values;
        using (Scope.Open())
        {
            _ = weights.Value;
            values = Batch.From(new int[][] { [1] }).Values.Persist();
        }
        Holds("[[2]]", values + weights.Value);
        values.Dispose();
        weights.Value.Dispose();
    }

    public static void TheErrorSaysThatAScopeDisposedIt()
    {
        Tensor lost, part;
        using (Scope.Open())
        {
            (lost, part) = (Tensor.Ones(1), Batch.From(new int[][] { [1] }).Values);
        }
        Throws<ObjectDisposedException>("disposed by its Scope", () => lost.Sum());
        Throws<ObjectDisposedException>("Persist()", () => part.Sum());
        Throws<ObjectDisposedException>("Keep()", () => lost.Persist());
    }

    public static void TheErrorNamesTheScopeEvenIfAnIteratorOpenedIt()
    {
        static IEnumerable<int> Steps()
        {
            using var scope = Scope.Open();
            yield return 1;
        }
        Tensor taken = null!;
        foreach (int _ in Steps())
        {
            taken = Tensor.Ones(1);
        }
        Throws<ObjectDisposedException>($"{nameof(TheErrorNamesTheScopeEvenIfAnIteratorOpenedIt)} at ScopeTests.cs:",
            () => taken.Sum());
    }

    public static async Task SuspendKeepsBackgroundWorkOutside()
    {
        var made = new TaskCompletionSource();
        var requestEnded = new TaskCompletionSource();
        Task background;
        Tensor singleton, inner, later;
        using (Scope.Open())
        {
            using (Scope.Suspend())
            {
                singleton = Tensor.Ones(1);
                background = Task.Run(async () =>
                {
                    using Tensor own = Tensor.Ones(1);
                    made.SetResult();
                    await requestEnded.Task;
                    Holds("[1]", own);
                });
                using (Scope.Open())
                {
                    inner = Tensor.Ones(1);
                }
            }
            later = Tensor.Ones(1);
            await made.Task;
        }
        requestEnded.SetResult();
        await background;
        True(inner.IsDisposed && later.IsDisposed && !singleton.IsDisposed);
        singleton.Dispose();
    }

    public static async Task WhatIsMadeAfterItsScopeBelongsToItsMaker()
    {
        var closed = new TaskCompletionSource();
        Task<Tensor[]> late;
        using (Scope.Open())
        {
            using (Scope.Open())
            {
                late = closed.Task.ContinueWith(Tensor[] (_) =>
                {
                    Tensor plain = Tensor.Ones(1);
                    using var own = Scope.Open();
                    return [plain, own.Keep(Tensor.Ones(1))];
                });
            }
            closed.SetResult();
            await late;
        }
        True(!(await late).Any(tensor => tensor.IsDisposed));
        Array.ForEach(await late, tensor => tensor.Dispose());
    }

    public static void AdoptTakesFromAnotherThreadsScope()
    {
        Tensor taken = null!;
        Scope scope = Scope.Open();
        OnThreads(1, _ =>
        {
            using var theirs = Scope.Open();
            taken = scope.Adopt(Tensor.Ones(1));
        });
        Holds("[1]", taken);
        scope.Dispose();
        True(taken.IsDisposed);
        Throws<ObjectDisposedException>("Scope", () => scope.Adopt(Tensor.Ones(1)));
    }

    public static void ABorrowEndsWithItsDisposeAndItsPins()
    {
        long before = Tensor.LiveBytes;
        IMemoryOwner<float> borrowed;
        using (Scope.Open())
        {
            borrowed = Tensor.Ones(1000).Borrow<float>();
            Throws<ArgumentException>("holds Float32", () => Tensor.Ones(1).Borrow<int>());
        }
        Memory<float> memory = borrowed.Memory;
        Equal((1f, 1000), (memory.Span[^1], memory.Length));
        using (memory.Pin())
        {
            borrowed.Dispose();
            borrowed.Dispose();
            Throws<ObjectDisposedException>("borrowed", () => _ = memory.Span);
            Equal(before + 4000, Tensor.LiveBytes);
        }
        Equal(before, Tensor.LiveBytes);
    }
}
