using System.Collections.Immutable;
using System.Diagnostics;
using System.Numerics;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.Json;
using System.Text.Json.Nodes;

/// <summary>The types and idioms that C# programs come with.</summary>
internal static class HabitTests
{
    private const string Grid = "[[1, 2], [3, 4]]";

    private enum Small : byte
    {
        Large = 200,
    }

    public static void EnumsAreTheirNumbers()
    {
        Holds("[5]", Tensor.From(new[] { DayOfWeek.Friday }), DType.Int32);
        Holds("[[200, 200]]", Tensor.From(new[] { new List<Small> { Small.Large, Small.Large } }), DType.UInt8);
        Holds("[1, -1]", Tensor.From(new DayOfWeek?[] { DayOfWeek.Monday, null }, nullValue: -1), DType.Int32);
        Holds("[200, 1]", Tensor.From(new object[] { Small.Large, DayOfWeek.Monday }), DType.Int32);
        Equal([DayOfWeek.Tuesday], Tensor.From(new[] { 2L }).ToArray<DayOfWeek[]>());
    }

    public static void VectorsAreRowsOfFloats()
    {
        Vector2[] points = [new(1, 2), new(3, 4)];
        object[] forms = [points, points.ToList(), points.AsMemory(), points.Select(p => p), points.Cast<object>()];
        Array.ForEach(forms, form => Holds(Grid, Tensor.From(form), DType.Float32));
        Holds(Grid, Tensor.From(points.AsSpan(), DType.Int8));
        Holds("[1, 2, 3]", Tensor.From(new Vector3(1, 2, 3)));
        Holds("[[[1, 2, 3, 4]]]", Tensor.From(new[,] { { new Vector4(1, 2, 3, 4) } }));
        Holds($"[[[3, 4], [0, 0]], {Grid}]", Batch.From(new[] { points[1..], points }).Values);
        Equal([0, 3], Tensor.From(Array.Empty<Vector3>()).Shape);
        Tensor.Wrap(points)[1, 0] = 9;
        Equal(9, points[1].X);
    }

    public static void JsonArraysNest()
    {
        using JsonDocument document = JsonDocument.Parse(Grid);
        object[] forms =
            [document, document.RootElement, JsonNode.Parse(Grid)!, JsonSerializer.Deserialize<object[]>(Grid)!];
        Array.ForEach(forms, form => Holds(Grid, Tensor.From(form), DType.Int64));
        Holds("[[1, 0.5], [7, 0], [0, 0]]", Batch.From(Json("[[1, 0.5], [null], null]"), nullValue: 7).Values);
        Holds("[1, 2.5]", Tensor.From(new JsonArray(1, 2.5)), DType.Float64);
        Equal((1L << 53) + 1, Tensor.From(Json("[9007199254740993]")).Item<long>());
        Throws<ArgumentException>("data[0][1] is null", () => Tensor.From(Json("[[1, null]]")));
        Throws<ArgumentException>("data[1] is a ", () => Tensor.From(Json("""[1, "2"]""")));
        Throws<ArgumentException>("data[0] is a ", () => Tensor.From(JsonNode.Parse("""[{"a": 1}]""")!));

        static JsonElement Json(string text) => JsonSerializer.Deserialize<JsonElement>(text);
    }

    public static void OnlyOrderedSetsAreRows()
    {
        Holds(Grid, Tensor.From(new object[] { new SortedSet<int> { 2, 1 }, ImmutableSortedSet.Create(4, 3) }));
        Holds("[1]", Tensor.From(new Dictionary<string, int> { ["a"] = 1 }.Values));
        Throws<ArgumentException>("has no order", () => Tensor.From(new[] { new HashSet<int> { 1 } }));
    }

    public static void AnEnumerableMayReuseWhatItYields()
    {
        int[] array = [0, 0];
        int[][] plane = [array];
        int[,] grid = new int[1, 2];
        var list = new List<int>();
        var queue = new Queue<int>();
        Tensor tensor = Tensor.Zeros([2], DType.Int32);
        IEnumerable<T> Refilled<T>(T buffer) => new[] { 1, 3 }.Select(first =>
        {
            (array[0], array[1], grid[0, 0], grid[0, 1]) = (first, first + 1, first, first + 1);
            list.Clear();
            list.AddRange(array);
            queue.Clear();
            list.ForEach(queue.Enqueue);
            tensor.Set(array, ":");
            return buffer;
        });
        object[] lines =
            [Refilled(array), Refilled(array.AsMemory()), Refilled(list), Refilled(queue), Refilled(tensor)];
        foreach (object rows in lines)
        {
            Holds(Grid, Tensor.From(rows));
            Holds(Grid, Batch.From(rows).Values);
            Holds("[1, 2, 3, 4]", Ragged.From(rows).Values);
        }
        Holds(Grid, Tensor.From(Refilled(0).Select(_ => array.Select(x => x))));
        Holds("[[[1, 2]], [[3, 4]]]", Tensor.From(Refilled(plane)));
        Holds("[[[1, 2]], [[3, 4]]]", Tensor.From(Refilled(grid)));
    }

    public static void AnEndlessEnumerableIsRefused()
    {
        static IEnumerable<float[]> Endless(float[] row)
        {
            while (true)
            {
                yield return row;
            }
        }
        Throws<ShapeException>("1 GiB", () => Batch.From(Endless(new float[1 << 22])));
    }

    public static void EqualityIsElementwiseAndNullTestsStayBools()
    {
        Tensor ids = Tensor.From(new[] { 5, 0 }), pad = Tensor.From(new[] { 0 });
        Holds("[-100, 0]", ids.MaskedFill(ids != pad, -100));
        Holds("[0, 1]", ids == 0, DType.Bool);
        Holds("[0, 1]", 5 != ids, DType.Bool);
        Tensor? none = null;
        True(new HashSet<Tensor> { ids, pad, ids }.Count == 2);
        True(none == null && null == none && ids != null && null != ids);
    }

    public static void ShapesMayBeIntArrays()
    {
        int[] shape = [2, 2], axes = [0, 1];
        Tensor grid = Tensor.Arange(1, 5).Reshape(shape);
        Holds(Grid, grid);
        Holds("10", grid.Sum(axes));
        Equal([2, 2], Tensor.Zeros(shape, DType.Int8).Shape);
        Holds(Grid, Tensor.Wrap(new[] { 1, 2, 3, 4 }, shape));
        Holds(Grid, Tensor.Wrap(new[] { 1, 2, 3, 4 }, -1, 2));
        Throws<ShapeException>("does not fit", () => Tensor.Wrap(new int[5], -1, 2));
    }

    public static void ForeachVisitsRows()
    {
        var seen = new List<int[]>();
        foreach (Tensor row in Tensor.From(new[,] { { 1, 2 }, { 3, 4 } }))
        {
            seen.Add(row.ToArray<int[]>());
        }
        Equal([[1, 2], [3, 4]], seen);
    }

    public static void CopyToCastsFromAnyStrides()
    {
        Tensor turned = Tensor.From(new[,] { { 1, 3 }, { 2, 400 } }).T;
        float[] room = [9, 9, 9, 9, 9];
        turned.CopyTo(room);
        Equal([1, 2, 3, 400, 9], room);
        Throws<ShapeException>("holds 3", () => turned.CopyTo(room.AsSpan(2)));
        Throws<OverflowException>("400", () => turned.CopyTo(new byte[4]));
    }

    public static unsafe void NativeMemoryIsWrappedUntilItsLastView()
    {
        int* memory = (int*)NativeMemory.AllocZeroed(4, sizeof(int));
        bool released = false;
        Tensor whole = Tensor.Wrap((nint)memory, DType.Int32, [2, 2], () => released = true), row = whole[1];
        whole.Dispose();
        row[0] = 7;
        Equal((7, false), (memory[2], released));
        row.Dispose();
        True(released);
        NativeMemory.Free(memory);
        Throws<ArgumentException>("", () => Tensor.Wrap(0, DType.Int32, [2], () => released = false));
        True(released);
    }

    public static void TheDebuggerShowsShapeAndElements()
    {
        Tensor turned = Tensor.From(new[,] { { 1, 3 }, { 2, 4 } }).T;
        string shown = typeof(Tensor).GetCustomAttribute<DebuggerDisplayAttribute>()!.Value[1..^",nq}".Length];
        Equal<object?>("Int32 (2, 2)",
            typeof(Tensor).GetProperty(shown, BindingFlags.NonPublic | BindingFlags.Instance)!.GetValue(turned));
        var proxy = Type.GetType(typeof(Tensor).GetCustomAttribute<DebuggerTypeProxyAttribute>()!.ProxyTypeName)!;
        object? view = Activator.CreateInstance(proxy, turned);
        Equal("[1, 2, 3, 4]", proxy.GetProperty("FirstElements")!.GetValue(view));
    }
}
