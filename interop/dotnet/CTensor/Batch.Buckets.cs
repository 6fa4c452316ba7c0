namespace CTensor;

public sealed partial class Batch
{
    private static readonly Function Group = new("buckets", "shuffle,generator");
    private static readonly Function ListGroups = new("Buckets.tolist");

    /// <summary>Groups rows of similar lengths, so that batches of them hold little padding.</summary>
    /// <param name="lengths">The length of each row: a tensor, an array or any enumerable of integers.</param>
    /// <param name="maxElements">The most elements of a group, once it is padded.</param>
    /// <param name="shuffle">Whether the groups, and rows of equal length, come in random order.</param>
    /// <param name="generator">The source of that order.</param>
    /// <returns>The row numbers of each group.</returns>
    public static int[][] Buckets(object lengths, long maxElements, bool shuffle = false, Generator? generator = null)
    {
        ulong groups =
            Call.To(Group).WithData(lengths).With(maxElements).With(shuffle).WithOptional(generator).ToHandle();
        return Call.To(ListGroups).WithTemporary(groups).ToGroups();
    }
}
