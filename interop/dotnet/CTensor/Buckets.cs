using System.Collections;

namespace CTensor;

/// <summary>
/// Groups of rows of similar lengths, so that batches of them hold little padding. Each enumeration is the next epoch,
/// and gives the row numbers of each group.
/// </summary>
/// <example><code>
/// using Buckets groups = Buckets.From(corpus.Lengths, maxElements: 4096, shuffle: true);
/// foreach (int[] group in groups) Train(corpus[group].ToBatch());
/// </code></example>
public sealed class Buckets : NativeObject, IReadOnlyCollection<int[]>
{
    private static readonly Function New = new("buckets", "shuffle,max_rows,multiple_of,seed,rank,world_size");
    private static readonly Function GetCount = new("Buckets.__len__");
    private static readonly Function Begin = new("Buckets.__iter__");
    private static readonly Function Next = new("host.next");
    private static readonly Function ChooseEpoch = new("Buckets.set_epoch");
    private static readonly Function SaveState = new("Buckets.state_dict");
    private static readonly Function RestoreState = new("Buckets.load_state_dict");

    private Buckets(ulong handle)
        : base(handle)
    {
    }

    /// <summary>This rank's steps in an epoch. They are the same in all epochs and for all ranks.</summary>
    public int Count => checked((int)Call.To(GetCount).WithData(this).ToLong());

    /// <summary>Plans the groups. The longest rows come first, unless they are shuffled.</summary>
    /// <param name="lengths">The length of each row: a tensor, an array or any enumerable of integers.</param>
    /// <param name="maxElements">The most elements of a group, once it is padded.</param>
    /// <param name="shuffle">Whether each epoch has other groups, in another order.</param>
    /// <param name="maxRows">The most rows of a group.</param>
    /// <param name="multipleOf">What the batches will be padded to a multiple of, so that the budget holds.</param>
    /// <param name="seed">With the epoch, it decides the shuffle. All ranks must pass the same.</param>
    /// <param name="rank">Which process this is, from 0.</param>
    /// <param name="worldSize">How many processes share the groups out.</param>
    public static Buckets From(
        object lengths, long maxElements, bool shuffle = false, long? maxRows = null, long multipleOf = 1,
        long seed = 0, int rank = 0, int worldSize = 1) =>
        new(Call.To(New).WithData(lengths).With(maxElements).With(shuffle).WithOptional(maxRows).With(multipleOf)
            .With(seed).With(rank).With(worldSize).ToHandle());

    /// <summary>Chooses the epoch that the next enumeration gives.</summary>
    public void SetEpoch(long epoch) => Call.To(ChooseEpoch).WithData(this).With(epoch).Run();

    /// <summary>The epoch and the steps taken in it, for a checkpoint.</summary>
    public Dictionary<string, long> StateDict() =>
        ((Dictionary<string, object?>)Call.To(SaveState).WithData(this).ToTree()!)
            .ToDictionary(pair => pair.Key, pair => (long)pair.Value!);

    /// <summary>Lets the next enumeration go on from what <see cref="StateDict"/> gave.</summary>
    /// <exception cref="ArgumentException">The state is of other lengths or other options.</exception>
    public void LoadStateDict(IReadOnlyDictionary<string, long> state)
    {
        Dictionary<string, object?> boxed = state.ToDictionary(pair => pair.Key, pair => (object?)pair.Value);
        Call.To(RestoreState).WithData(this).WithTree(boxed).Run();
    }

    /// <summary>Visits the groups of the next epoch.</summary>
    public IEnumerator<int[]> GetEnumerator()
    {
        using var epoch = new Epoch(Call.To(Begin).WithData(this).ToHandle(), this);
        while (Call.To(Next).With(epoch).ToGroup() is int[] group)
        {
            yield return group;
        }
    }

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    // As a part, it is not for the scope of the first step to dispose.
    private sealed class Epoch(ulong handle, Buckets whole) : NativeObject(handle, whole);
}
