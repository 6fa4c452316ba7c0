using System.Runtime.CompilerServices;

internal static class LifetimeTests
{
    public static void DisposeFreesOnceAndThenRefusesUse()
    {
        long before = Tensor.LiveBytes;
        Tensor tensor = Tensor.From(new float[1000]);
        Equal(before + 4000, Tensor.LiveBytes);
        tensor.Dispose();
        tensor.Dispose();
        Equal(before, Tensor.LiveBytes);
        Equal("tensor(disposed)", tensor.ToString());
        Action[] uses =
        [
            () => _ = tensor.Shape,
            () => _ = tensor[0],
            () => tensor.AsSpan<float>(),
            () => tensor.ToArray<float[]>(),
            () => tensor.Item<float>(0),
            () => Tensor.From(new[] { tensor }),
            () => Tensor.From(new float[1000]).Copy_(tensor),
        ];
        Array.ForEach(uses, use => Throws<ObjectDisposedException>("Tensor", use));
    }

    public static void AViewOutlivesItsBase()
    {
        Tensor whole = Tensor.From(new[] { 1, 2, 3 });
        Tensor view = whole[1..];
        whole.Dispose();
        Holds("[2, 3]", view);
    }

    public static void KeepHandsToTheEnclosingScope()
    {
        Tensor kept, dropped;
        using (Scope.Open())
        {
            using (var inner = Scope.Open())
            {
                (kept, dropped) = (inner.Keep(Tensor.Ones(1)), Tensor.Ones(1));
            }
            True(dropped.IsDisposed && !kept.IsDisposed);
        }
        True(kept.IsDisposed);
    }

    public static void ScopesCloseTwiceAndOutOfOrder()
    {
        Scope outer = Scope.Open(), middle = Scope.Open();
        Tensor first = Tensor.Ones(1);
        Scope inner = Scope.Open();
        middle.Dispose();
        middle.Dispose();
        Tensor second = Tensor.Ones(1), kept = inner.Keep(Tensor.Ones(1));
        True(first.IsDisposed && !second.IsDisposed);
        inner.Dispose();
        Tensor third = Tensor.Ones(1);
        True(second.IsDisposed && !third.IsDisposed && !kept.IsDisposed);
        outer.Dispose();
        True(third.IsDisposed && kept.IsDisposed);
    }

    public static async Task ScopesFollowAwaitAndStayApart()
    {
        static async Task<Tensor> Work(int delay)
        {
            using var scope = Scope.Open();
            await Task.Delay(delay);
            Tensor made = await Task.Run(() => Tensor.Ones(1));
            await Task.Delay(30);
            True(!made.IsDisposed);
            return made;
        }
        True((await Task.WhenAll(Work(1), Work(20))).All(tensor => tensor.IsDisposed));
    }

    public static async Task ATaskMayOutliveItsScope()
    {
        var closed = new TaskCompletionSource();
        Task<Tensor> late;
        using (Scope.Open())
        {
            late = closed.Task.ContinueWith(_ => Tensor.Ones(1));
        }
        closed.SetResult();
        using Tensor own = await late;
        Holds("[1]", own);
    }

    public static void AScopeForgetsWhatIsDisposed()
    {
        WeakReference first = Weakly(() =>
        {
            using Tensor tensor = Tensor.Ones(1);
            return tensor;
        });
        for (int i = 0; i < 100; i++)
        {
            Tensor.Ones(1).Dispose();
        }
        CollectGarbage();
        True(!first.IsAlive);
    }

    public static void ABatchOwnsItsPartsUnlessKept()
    {
        Tensor values, lengths;
        Batch batch;
        using (var scope = Scope.Open())
        {
            batch = Batch.From(new int[][] { [1], [2, 3] });
            True(ReferenceEquals(batch.Values, batch.Values));
            batch.Values.Dispose();
            (values, lengths) = (scope.Keep(batch.Values), batch.Lengths);
        }
        True(lengths.IsDisposed);
        Holds("[[1, 0], [2, 3]]", values);
        Throws<ObjectDisposedException>("Batch", () => _ = batch.Values);
    }

    public static void WhatIsDroppedIsFreedAfterCollection()
    {
        long before = Tensor.LiveBytes;
        Tensor? held = null;
        OnThreads(1, _ => held = Tensor.From(new float[1000]));
        CollectGarbage();
        Equal(before + 4000, Tensor.LiveBytes);
        held = null;
        CollectGarbage();
        Equal(before, Tensor.LiveBytes);
    }

    public static void MemoryKeepsItsTensorAlive()
    {
        long before = Tensor.LiveBytes;
        Weakly(() =>
        {
            Tensor tensor = Tensor.From(Enumerable.Repeat(7f, 1 << 20));
            Memory<float> memory = tensor.AsMemory<float>();
            tensor.Dispose();
            CollectGarbage();
            Equal(before + (4 << 20), Tensor.LiveBytes);
            Equal(7f, memory.Span[^1]);
            return memory;
        });
        CollectGarbage();
        Equal(before, Tensor.LiveBytes);
    }

    public static void WrapLetsGoWithTheLastView()
    {
        Tensor view = null!;
        WeakReference array = Weakly(() =>
        {
            int[] numbers = [1, 2];
            using Tensor whole = Tensor.Wrap(numbers);
            view = whole[1..];
            return numbers;
        });
        CollectGarbage();
        True(array.IsAlive);
        view.Dispose();
        CollectGarbage();
        True(!array.IsAlive);
    }

    public static void ADisposeThatRacesACallGivesAnExceptionOrTheResult()
    {
        const int Enough = 200, MostTurns = 100_000;
        Tensor shared = Tensor.Ones(100_000);
        int[] successes = [Enough, 0, 0];
        int reading = 2;
        OnThreads(3, thread =>
        {
            while (thread == 0 && Volatile.Read(ref reading) > 0)
            {
                Interlocked.Exchange(ref shared, Tensor.Ones(100_000)).Dispose();
            }
            try
            {
                for (int turn = 0; turn < MostTurns && successes[thread] < Enough; turn++)
                {
                    successes[thread] += TryToRead(Volatile.Read(ref shared), clones: thread == 1) ? 1 : 0;
                }
            }
            finally
            {
                Interlocked.Decrement(ref reading);
            }
        });
        shared.Dispose();
        Equal([Enough, Enough, Enough], successes);

        static bool TryToRead(Tensor tensor, bool clones)
        {
            try
            {
                using Tensor? copy = clones ? tensor.Clone() : null;
                True(!(copy ?? tensor).ToArray<float[]>().AsSpan().ContainsAnyExcept(1));
                return true;
            }
            catch (ObjectDisposedException)
            {
                return false;
            }
        }
    }

    public static void AWriteToWhatRowsHandOutChangesNoLaterAnswer()
    {
        int[][] rows = [[1], [2, 3]];
        var (batch, ragged, pack) = (Batch.From(rows), Ragged.From(rows), Pack.From(rows, 3));
        Func<Tensor>[] answers =
        [
            () => batch.Lengths,
            () => batch.Mask(dtype: DType.Int64),
            () => ragged.Lengths,
            () => ragged.Offsets,
            () => ragged.Positions(),
            () => pack.Positions,
            () => pack.Segments,
        ];
        string[] before = [.. answers.Select(answer => answer().ToString())];
        foreach (Tensor given in answers.Select(answer => answer()).Where(given => !given.IsReadOnly))
        {
            given.Sub_(1);
        }
        Equal(before, answers.Select(answer => answer().ToString()).ToArray());
        Equal(rows, [pack.Unpack()[0].ToArray<int[]>(), batch[1].ToArray<int[]>()]);
    }

    public static void APackFreesWhatALivingThreadAskedOfIt()
    {
        long before = Tensor.LiveBytes;
        using var step = new Barrier(2);
        Pack pack = Pack.From(new[] { new int[100_000] }, 100_000);
        Tensor? positions = null;
        var asker = new Thread(() =>
        {
            (positions, _) = (pack.Positions, pack.Segments.AsReadOnlySpan<long>().Length);
            step.SignalAndWait();
            step.SignalAndWait();
        });
        asker.Start();
        step.SignalAndWait();
        CollectGarbage();
        pack.Dispose();
        long after = Tensor.LiveBytes;
        step.SignalAndWait();
        asker.Join();
        Equal((before, true), (after, positions!.IsDisposed));
    }

    public static void RowsThatLiveLongDoNotGrowWithEachUse()
    {
        Batch batch = Batch.From(new int[1000, 1]);
        long before = Tensor.LiveBytes;
        OnThreads(1, _ => Enumerable.Range(0, 100).Sum(_ => batch.Lengths.Numel));
        CollectGarbage();
        True(Tensor.LiveBytes < before + 16_000);
    }

    // In a method of its own, so that no local of the caller's refers to the object.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference Weakly(Func<object> make) => new(make());
}
