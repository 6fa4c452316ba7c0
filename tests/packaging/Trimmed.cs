// Each kind of source that the library reaches by reflection, and the ways out again.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;
using System.Numerics;
using System.Text.Json.Nodes;
using CTensor;

int[][] rows = [[1, 2], [3, 4]];
Step[] steps = [new([1, 2], 0, new(true)), new([3, 4], 1, new(false))];
Tensor.RegisterSource<Version>(version => new[] { version.Major, version.Minor });

Show(() => Tensor.From(rows));
Show(() => Tensor.From(new[,] { { 1.5f, 2f } }));
Show(() => Tensor.From(rows.Select(row => row.ToList()).ToList()));
Show(() => Tensor.From(rows.Select(row => row.Select(item => (long)item))));
Show(() => Tensor.From(rows.Select(row => ImmutableArray.Create(row)).ToArray()));
Show(() => Tensor.From(new object[] { rows[0].AsMemory(), new ArraySegment<int>(rows[1]), new Queue<int>(rows[0]) }));
Show(() => Tensor.From(new float?[] { 1, null }, nullValue: -1));
Show(() => Tensor.From(new[] { (1f, 2f), (3f, 4f) }));
Show(() => Tensor.From(new[] { Tuple.Create(1, 2) }));
Show(() => Tensor.From(new[] { new Vector2(1, 2) }));
Show(() => Tensor.From(new[] { 1.5m }));
Show(() => Tensor.From(new[] { DayOfWeek.Friday }));
Show(() => Tensor.From(new BitArray([true, false])));
Show(() => Tensor.From(JsonNode.Parse("[[1, 2.5]]")!));
Show(() => Tensor.From(new[] { new Version(1, 2) }));
Show(() => Tensor.From(Counting()));
Show(() => Batch.From(new List<int[]> { rows[0], new[] { 5 } }, side: Side.Left).Values);
Show(() => Ragged.From(rows)[.., ^1..].Mul(2).ToArray<long[][]>()[1][0]);
Show(() => Tensor.From(rows).ToArray<double[,]>()[1, 0]);
Show(() => Tensor.From(rows).Div(2, RoundingMode.Floor));
Show(() => Fields.From(steps)["State"]);
Show(() => Fields.From(steps)["Outcome.Done"]);
Show(() => Fields.From(steps.Select(step => new { step.Action }))["Action"]);
Show(() => Fields.From(steps.Select(step => (step.State, step.Action)))["Item2"]);
Show(() => new DataCollator().Collate(rows.Select(row => new Dictionary<string, int[]> { ["x"] = row }))["x"]);
Show(() => Tensor.From(new Grid()));

static IEnumerable<float> Counting()
{
    yield return 1;
    yield return 2;
}

static void Show(Func<object> make)
{
    using var scope = Scope.Open();
    try
    {
        Console.WriteLine(make().ToString()!.ReplaceLineEndings(""));
    }
    catch (Exception error)
    {
        Console.WriteLine($"{error.GetType().Name}: {error.Message.ReplaceLineEndings("")}");
    }
}

record Outcome(bool Done);

record Step(float[] State, int Action, Outcome Outcome);

// As another library's tensor, which must be refused, though nothing reads its shape.
sealed class Grid : IEnumerable<float>
{
    public int[] Shape => [2, 3];

    public IEnumerator<float> GetEnumerator() => Enumerable.Repeat(1f, 6).GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}
