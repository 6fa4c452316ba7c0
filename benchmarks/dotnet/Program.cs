global using System;
global using System.Collections.Generic;
global using System.IO;
global using System.Linq;
global using System.Runtime.InteropServices;
global using System.Threading;
global using System.Threading.Tasks;
global using CTensor;

/// <summary>The C# rows of tables C and D. The argument is the JSON file to write.</summary>
internal static unsafe class Program
{
    private const string Loop = "loop";
    private const double NearTheLoop = 0.9;
    private const double NoCliff = 0.8;

    private static readonly Random Random = new(1);

    internal delegate void Writer<T>(T data, float* target);

    private delegate T Reader<T>(float* source);

    private static void Main(string[] args) => Harness.Run(
        [
            new("C# float[100000][8] in", NearTheLoop, () => In(Rows(100_000, 8), Loops.Write)),
            new("C# float[4096][768] in", NearTheLoop, () => In(Rows(4096, 768), Loops.Write)),
            new("C# float[32][224][224][3] in", NearTheLoop, () => In(Images(), Loops.Write)),
            new("C# float[100000][8] out", NearTheLoop,
                () => Out(Rows(100_000, 8), from => Loops.ReadRows(from, 100_000, 8))),
            new("C# float[4096][768] out", NearTheLoop,
                () => Out(Rows(4096, 768), from => Loops.ReadRows(from, 4096, 768))),
            new("C# float[32][224][224][3] out", NearTheLoop,
                () => Out(Images(), from => Loops.ReadImages(from, 32, 224))),
            new("C# float[1000000][1] in", NoCliff, () => In(Rows(1_000_000, 1), Loops.Write)),
            new("C# List<List<float>> 100000 x 8 in", NoCliff,
                () => In(Rows(100_000, 8).Select(row => row.ToList()).ToList(), Loops.Write)),
            new("C# boxed object[4096][128] in", NoCliff,
                () => In(Converted(4096, 128, value => (object)value), Loops.Write)),
            new("C# double[100000][8] cast to float32", NoCliff,
                () => In(Converted(100_000, 8, value => (double)value), Loops.Write, Cast)),
            new("C# double[4096][768] cast to float32", NoCliff,
                () => In(Converted(4096, 768, value => (double)value), Loops.Write, Cast)),
            new("C# float[16384][8 to 128] padded", null,
                () => In(Uneven(16_384), Loops.Pad, rows => Batch.From(rows))),
            new("C# large batches on two threads", 1.6, () => TwoThreads(() => Rows(20_000, 8), 200),
                Rounds: 100, BeforeRound: AwaitTwoCores),
            .. Server.Rows,
            .. SmallCalls.Rows,
            .. Records.Rows,
            .. Sources.Rows,
        ],
        args[0]);

    private static T[] Fill<T>(int count, Func<T> make) => [.. Enumerable.Range(0, count).Select(_ => make())];

    private static float[] Row(int width)
    {
        float[] row = new float[width];
        foreach (ref float value in row.AsSpan())
        {
            value = Random.NextSingle();
        }
        return row;
    }

    internal static float[][] Rows(int count, int width) => Fill(count, () => Row(width));

    internal static float[][] Uneven(int count) => Fill(count, () => Row(Random.Next(8, 129)));

    private static float[][][][] Images() => Fill(32, () => Fill(224, () => Rows(224, 3)));

    private static T[][] Converted<T>(int count, int width, Converter<float, T> convert) =>
        Fill(count, () => Array.ConvertAll(Row(width), convert));

    internal static NativeObject Cast(object data) => Tensor.From(data, DType.Float32);

    internal static Dictionary<string, Action> In<T>(T data, Writer<T> loop, Func<object, NativeObject>? pack = null)
        where T : class
    {
        pack ??= rows => Tensor.From(rows);
        using NativeObject result = pack(data);
        Span<float> packed = (result is Batch batch ? batch.Values : (Tensor)result).AsSpan<float>();
        float[] expected = new float[packed.Length], copy = new float[packed.Length];
        fixed (float* target = expected)
        {
            loop(data, target);
        }
        Require(packed.SequenceEqual(expected));
        return new()
        {
            [Harness.Own] = () => pack(data).Dispose(),
            [Loop] = () =>
            {
                float* fresh = (float*)NativeMemory.Alloc((nuint)expected.Length, sizeof(float));
                loop(data, fresh);
                NativeMemory.Free(fresh);
            },
            ["memcpy"] = () => expected.AsSpan().CopyTo(copy),
        };
    }

    private static Dictionary<string, Action> Out<T>(T data, Reader<T> loop)
        where T : class
    {
        Tensor tensor = Tensor.From(data);
        using (Scope.Open())
        {
            foreach (T result in new[] { tensor.ToArray<T>(), loop((float*)tensor.DataPtr) })
            {
                Require(Tensor.From(result).AsSpan<float>().SequenceEqual(tensor.AsSpan<float>()));
            }
        }
        return new()
        {
            [Harness.Own] = () => tensor.ToArray<T>(),
            [Loop] = () => loop((float*)tensor.DataPtr),
        };
    }

    /// <summary>
    /// Two threads make the batches, at once or in turn. Cores may differ in speed: so both get a turn, and
    /// at once neither waits for the other to finish a fixed share.
    /// </summary>
    private static Dictionary<string, Action> TwoThreads(Func<float[][]> make, int batches)
    {
        int left = 0;
        Action[] jobs = Array.ConvertAll<float[][], Action>([make(), make()], rows => () =>
        {
            while (Interlocked.Decrement(ref left) >= 0)
            {
                Tensor.From(rows).Dispose();
            }
        });
        return new()
        {
            [Harness.Own] = () =>
            {
                left = 2 * batches;
                Parallel.Invoke(jobs);
            },
            ["one thread"] = () =>
            {
                left = batches;
                jobs[0]();
                left = batches;
                Task.Run(jobs[1]).Wait();
            },
        };
    }

    /// <summary>
    /// Two virtual cores may share a real one for seconds. Waits, for a while at most, until the plain loop
    /// gains from a second thread.
    /// </summary>
    private static void AwaitTwoCores()
    {
        const int MostTries = 200, Batches = 50;
        const double LeastGain = 1.6;
        Action[] loops = Fill(2, () => In(Rows(20_000, 8), Loops.Write)[Loop]);
        void Repeat(int thread) => Harness.Time(loops[thread], Batches);
        for (int tries = 0; tries < MostTries; tries++)
        {
            if (2 * Harness.Time(() => Repeat(0), 1) >= LeastGain * Harness.Time(() => Parallel.For(0, 2, Repeat), 1))
            {
                return;
            }
        }
    }

    internal static void Require(bool same)
    {
        if (!same)
        {
            throw new InvalidOperationException("ctensor's result differs from the loop's");
        }
    }
}
