using System.Runtime.CompilerServices;

/// <summary>The rows of table H on the small calls of a program around a model, as the manual writes them.</summary>
internal static class SmallCalls
{
    private const string Loop = "loop", Cloning = "cloning the rows";
    private const int Side = 32, Width = 10;
    private const MethodImplOptions Alone = MethodImplOptions.NoInlining;

    private static readonly Random Random = new(2);
    private static object? sink;

    public static IEnumerable<Row> Rows =>
    [
        Row("read one element", 0.04, ReadElements),
        Row("write one element", 0.04, WriteElements),
        Row("batch[i] = row of 10 floats", 0.1, () => AssignRows((batch, i, row) => batch[i] = row)),
        Row("batch.Set(row, \"{}\", i)", 0.1, () => AssignRows((batch, i, row) => batch.Set(row, "{}", i))),
        Row("sample 50 rows of a replay memory", 0.6, SampleReplay),
        Row("argmax of 24 x 3 to an int[]", 0.2, Argmax),
        Row("pool and normalise 6 x 40 x 384", 1, Pool),
        Row("6 rows to a Ragged", 0.2, () => OnTokens(rows => () => Ragged.From(rows).Dispose())),
        Row("a Batch of 6 rows to int[][]", 0.2, () => OnTokens(rows => With(Batch.From(rows), ToArrays))),
        Row("choose 3 of 6 rows", 0.1, () => OnTokens(rows => With(Ragged.From(rows), ChooseThree))),
        Row("windows of 6 rows", 0.05,
            () => OnTokens(rows => With(Ragged.From(rows), ragged => Ragged.Windows(ragged, 16, 4).Dispose()))),
        Row("pack 6 rows", 0.05,
            () => OnTokens(rows => With(Ragged.From(rows), ragged => Pack.From(ragged, 64).Dispose()))),
    ];

    private static Row Row(string name, double target, Func<Dictionary<string, Action>> prepare) =>
        new($"C# {name}", target, prepare, Rounds: 9, Table: "H");

    private static Action With<T>(T data, Action<T> work) => () => work(data);

    private static void ToArrays(Batch batch) => sink = batch.ToArray<int[][]>();

    private static void ChooseThree(Ragged rows) => rows[new[] { 4, 0, 3 }].Dispose();

    private static Dictionary<string, Action> OnTokens(Func<int[][], Action> prepare)
    {
        int[][] rows = [.. Enumerable.Range(0, 6).Select(_ => Random.GetItems<int>([1, 2, 3], Random.Next(8, 41)))];
        Tensor.AssertClose(Batch.From(rows), rows);
        return new()
        {
            [Harness.Own] = prepare(rows),
            [Cloning] = () => sink = Array.ConvertAll(rows, row => row.AsSpan().ToArray()),
        };
    }

    private static Dictionary<string, Action> ReadElements()
    {
        float[][] grid = Program.Rows(Side, Side);
        Tensor tensor = Tensor.From(grid);
        Program.Require(Total(tensor) == Total(grid));
        return new() { [Harness.Own] = () => Total(tensor), [Loop] = () => Total(grid) };
    }

    [MethodImpl(Alone)]
    private static float Total(Tensor grid)
    {
        float total = 0;
        for (int i = 0; i < Side * Side; i++)
        {
            total += grid.Item<float>(i / Side, i % Side);
        }
        return total;
    }

    [MethodImpl(Alone)]
    private static float Total(float[][] grid)
    {
        float total = 0;
        for (int i = 0; i < Side * Side; i++)
        {
            total += grid[i / Side][i % Side];
        }
        return total;
    }

    private static Dictionary<string, Action> WriteElements()
    {
        float[][] grid = Program.Rows(Side, Side);
        Tensor tensor = Tensor.Zeros(Side, Side);
        var work = new Dictionary<string, Action>
        {
            [Harness.Own] = () =>
            {
                for (int i = 0; i < Side * Side; i++)
                {
                    tensor[i / Side, i % Side] = i * 0.5f;
                }
            },
            [Loop] = () =>
            {
                for (int i = 0; i < Side * Side; i++)
                {
                    grid[i / Side][i % Side] = i * 0.5f;
                }
            },
        };
        return Checked(work, () => Tensor.AssertClose(tensor, grid, 0, 0));
    }

    private static Dictionary<string, Action> AssignRows(Action<Tensor, int, float[]> assign)
    {
        float[][] rows = Program.Rows(Side, Width);
        float[] flat = new float[Side * Width];
        Tensor batch = Tensor.Zeros(Side, Width);
        var work = new Dictionary<string, Action>
        {
            [Harness.Own] = () =>
            {
                for (int i = 0; i < Side; i++)
                {
                    assign(batch, i, rows[i]);
                }
            },
            ["Array.Copy"] = () =>
            {
                for (int i = 0; i < Side; i++)
                {
                    Array.Copy(rows[i], 0, flat, i * Width, rows[i].Length);
                }
            },
        };
        return Checked(work, () => Program.Require(batch.AsSpan<float>().SequenceEqual(flat)));
    }

    private static Dictionary<string, Action> SampleReplay()
    {
        const int Steps = 10_000, Chosen = 50;
        float[][] states = Program.Rows(Steps, Width);
        Tensor memory = Tensor.From(states);
        int[] chosen = [.. Enumerable.Range(0, Chosen).Select(_ => Random.Next(Steps))];
        float[] Gather()
        {
            float[] batch = new float[Chosen * Width];
            for (int i = 0; i < Chosen; i++)
            {
                states[chosen[i]].CopyTo(batch, i * Width);
            }
            return batch;
        }
        Tensor.AssertClose(memory[chosen].Flatten(), Gather(), 0, 0);
        return new() { [Harness.Own] = () => memory[chosen].Dispose(), [Loop] = () => sink = Gather() };
    }

    private static Dictionary<string, Action> Argmax()
    {
        float[][] scores = Program.Rows(24, 3);
        Tensor tensor = Tensor.From(scores);
        int[] Own()
        {
            using Tensor best = tensor.Argmax(1);
            return best.ToArray<int[]>();
        }
        int[] ByLoop()
        {
            int[] best = new int[scores.Length];
            for (int i = 0; i < best.Length; i++)
            {
                for (int k = 1; k < scores[i].Length; k++)
                {
                    best[i] = scores[i][k] > scores[i][best[i]] ? k : best[i];
                }
            }
            return best;
        }
        Program.Require(Own().SequenceEqual(ByLoop()));
        return new() { [Harness.Own] = () => sink = Own(), [Loop] = () => sink = ByLoop() };
    }

    private static Dictionary<string, Action> Pool()
    {
        const int Longest = 40, Features = 384;
        int[] lengths = [Longest, .. Enumerable.Range(0, 5).Select(_ => Random.Next(8, Longest))];
        float[][][] output = Array.ConvertAll(lengths, _ => Program.Rows(Longest, Features));
        Batch tokens = Batch.From(Array.ConvertAll(lengths, length => new int[length]));
        Tensor states = Tensor.From(output);
        float[][] Own()
        {
            using var scope = Scope.Open();
            return Functional.Normalize(tokens.WithValues(states).Mean()).ToArray<float[][]>();
        }
        float[][] ByLoop() => [.. lengths.Select((length, row) => PoolRow(output[row], length))];
        Tensor.AssertClose(Tensor.From(Own()), ByLoop(), atol: 1e-5);
        return new() { [Harness.Own] = () => sink = Own(), [Loop] = () => sink = ByLoop() };
    }

    private static float[] PoolRow(float[][] states, int length)
    {
        float[] pooled = new float[states[0].Length];
        foreach (float[] state in states.AsSpan(0, length))
        {
            for (int i = 0; i < pooled.Length; i++)
            {
                pooled[i] += state[i];
            }
        }
        float squares = 0;
        foreach (float value in pooled)
        {
            squares += value * value;
        }
        float scale = 1 / MathF.Sqrt(squares);
        foreach (ref float value in pooled.AsSpan())
        {
            value *= scale;
        }
        return pooled;
    }

    private static Dictionary<string, Action> Checked(Dictionary<string, Action> contestants, Action compare)
    {
        contestants.Values.ToList().ForEach(work => work());
        compare();
        return contestants;
    }
}
