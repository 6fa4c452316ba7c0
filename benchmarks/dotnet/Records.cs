/// <summary>The C# rows of table G: a replay memory's steps become five flat blocks.</summary>
internal static class Records
{
    private const int Width = 8;

    public static IEnumerable<Row> Rows =>
    [
        new("C# 64 records of five fields to Fields", 0.5, () => Join(64), Rounds: 9, Table: "G"),
        new("C# 100000 records of five fields to Fields", 0.9, () => Join(100_000), Rounds: 9, Table: "G"),
    ];

    private static Dictionary<string, Action> Join(int count)
    {
        var random = new Random(2);
        Step[] steps = [.. Enumerable.Range(0, count).Select(_ => Program.Rows(2, Width)).Select(
            states => new Step(states[0], random.Next(4), random.NextSingle(), states[1], random.Next(9) == 0))];
        using (Scope.Open())
        {
            Fields fields = Fields.From(steps);
            Program.Require(
                fields.Names.Zip(ByHand(steps)).All(pair => fields[pair.First].Flatten().Equal(pair.Second)));
        }
        return new() { [Harness.Own] = () => Fields.From(steps).Dispose(), ["loop"] = () => ByHand(steps) };
    }

    /// <summary>One pass into flat arrays, as a program without this library would have it.</summary>
    private static Array[] ByHand(Step[] steps)
    {
        int count = steps.Length;
        float[] states = New<float>(count * Width), nextStates = New<float>(count * Width), rewards = New<float>(count);
        int[] actions = New<int>(count);
        bool[] ended = New<bool>(count);
        for (int i = 0; i < count; i++)
        {
            Step step = steps[i];
            step.State.CopyTo(states.AsSpan(i * Width, Width));
            step.Next.CopyTo(nextStates.AsSpan(i * Width, Width));
            (actions[i], rewards[i], ended[i]) = (step.Action, step.Reward, step.Done);
        }
        return [states, actions, rewards, nextStates, ended];

        static T[] New<T>(int length) => GC.AllocateUninitializedArray<T>(length);
    }

    private sealed record Step(float[] State, int Action, float Reward, float[] Next, bool Done);
}
