// The real types of .NET, Newtonsoft.Json and F#. Each must give what its own conversion gives, or be refused with
// the way in. It prints one line for each that does neither.
using System;
using System.Buffers;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Frozen;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.Collections.Specialized;
using System.ComponentModel;
using System.Data;
using System.Data.SqlTypes;
using System.Drawing;
using System.Linq;
using System.Numerics;
using System.Runtime.Intrinsics;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Xml.Linq;
using CTensor;
using Microsoft.FSharp.Collections;
using Microsoft.FSharp.Core;
using Newtonsoft.Json.Linq;

using var scope = Scope.Open();
int failures = 0;
int[] numbers = [3, 1, 2];
const string Nested = "[[1, 2.5], [3, 4]]";

Reads(new Queue<int>(numbers), queue => queue.ToArray());
Reads(new Stack<int>(numbers), stack => stack.ToArray());
Reads(new LinkedList<int>(numbers), list => list.ToArray());
Reads(new SortedSet<int>(numbers), set => set.ToArray());
Reads(new SortedList<int, float> { [2] = 1, [1] = 2 }.Values, values => values.ToArray());
Reads(new ObservableCollection<int>(numbers), list => list.ToArray());
Reads(new BindingList<int>(numbers), list => list.ToArray());
Reads(new ConcurrentQueue<int>(numbers), queue => queue.ToArray());
Reads(new ConcurrentStack<int>(numbers), stack => stack.ToArray());
Reads(new BlockingCollection<int> { 1, 2 }, queue => queue.ToArray());
Reads(numbers.ToImmutableArray(), array => array.ToArray());
Reads(numbers.ToImmutableArray().ToBuilder(), builder => builder.ToArray());
Reads(numbers.ToImmutableList(), list => list.ToArray());
Reads(ImmutableQueue.Create(numbers), queue => queue.ToArray());
Reads(new ArrayList(numbers), list => list.ToArray(typeof(int)));
Reads(new ReadOnlySequence<int>(numbers, 1, 2), sequence => sequence.ToArray());
Reads(numbers.AsQueryable().Where(n => n > 1), query => query.ToArray());
Reads(numbers.AsParallel().AsOrdered(), query => query.ToArray());
Reads(numbers.ToLookup(_ => 0), lookup => lookup.Select(group => group.ToArray()).ToArray());
Reads(numbers.Zip(numbers.Select(n => n + 0.5)), pairs => pairs.Select(p => new[] { p.First, p.Second }).ToArray());
foreach (int length in new[] { 0, 9, 70_001 })
{
    Reads(new BitArray([.. Enumerable.Range(0, length).Select(n => n % 3 == 0)]), bits => bits.Cast<bool>().ToArray());
}
Reads((1f, 2f, 3f), tuple => new[] { tuple.Item1, tuple.Item2, tuple.Item3 });
Reads(((byte)1, (byte)2, (byte)3), tuple => new[] { tuple.Item1, tuple.Item2, tuple.Item3 });
Reads(((short)1, (short)2, (short)3, (short)4, (short)5), _ => new short[] { 1, 2, 3, 4, 5 });
Reads(((1, 2), (3, 4)), _ => new[,] { { 1, 2 }, { 3, 4 } });
Reads((1, 2, 3, 4, 5, 6, 7, 8, 9), _ => Enumerable.Range(1, 9).ToArray());
Reads(((byte)1, 2L, 3), _ => new long[] { 1, 2, 3 });
Reads(Tuple.Create(1, 2.5), tuple => new[] { tuple.Item1, tuple.Item2 });
Reads(new Quaternion(1, 2, 3, 4), q => new[] { q[0], q[1], q[2], q[3] });
Reads(Matrix4x4.CreateTranslation(1, 2, 3), m => Grid(4, 4, (i, j) => m[i, j]));
Reads(new Matrix3x2(1, 2, 3, 4, 5, 6), m => Grid(3, 2, (i, j) => m[i, j]));
Reads(new Vector<int>([.. Enumerable.Range(0, 64)]), v => Grid(1, Vector<int>.Count, (_, j) => v[j])[0]);
Reads(Vector128.Create(1.5, 2.5), v => new[] { v[0], v[1] });
Reads(Vector256.Create(1L, 2, 3, 4), v => new[] { v[0], v[1], v[2], v[3] });
Reads(JsonNode.Parse(Nested)!, node => node.Deserialize<double[][]>()!);
Reads(JsonDocument.Parse(Nested), document => document.Deserialize<double[][]>()!);
Reads(JsonDocument.Parse(Nested).RootElement.EnumerateArray(), _ => JsonSerializer.Deserialize<double[][]>(Nested)!);
Reads(JToken.Parse(Nested), token => token.ToObject<double[][]>()!);
Reads(JToken.Parse("[[], []]"), token => token.ToObject<float[][]>()!);
Reads(JToken.Parse("[9007199254740993]"), token => token.ToObject<long[]>()!);
Reads(JToken.Parse("7"), token => (long)token);
Reads(JToken.Parse(Nested).Children(), rows => rows.Select(row => row.ToObject<double[]>()).ToArray());
Reads(JToken.Parse("""[{"a": 1}, {"a": 2}]""").SelectTokens("$..a"), found => found.Values<long>().ToArray());
Reads(ListModule.OfArray(numbers), ListModule.ToArray);
Reads(SetModule.OfArray(numbers), SetModule.ToArray);
Reads(SeqModule.Windowed(2, numbers), SeqModule.ToArray);
Reads(FSharpOption<double>.Some(0.5), option => option.Value);

var table = new DataTable { Columns = { { "price", typeof(decimal) } }, Rows = { 1.5m, 2m } };
Reads(table.AsEnumerable().Select(row => row.ItemArray), _ => new[,] { { 1.5 }, { 2 } });
Refuses(new object[] { DBNull.Value }, "nullValue");
Refuses(table, "Fields.From");
Refuses(table.DefaultView, "Fields.From");
Refuses(new Dictionary<int, int>(), "Fields.From");
Refuses(new Hashtable(), "Fields.From");
Refuses(MapModule.Empty<int, int>(), "Fields.From");
Refuses(JToken.Parse("{}"), "one of its arrays");
Refuses(JsonNode.Parse("{}")!, "one of its arrays");
Refuses(JToken.Parse("[null]"), "nullValue");
Refuses(JToken.Parse("""["1"]"""), "System.String");
Refuses(numbers.ToFrozenSet(), "no order");
Refuses(numbers.ToImmutableHashSet(), "no order");
Refuses(new ConcurrentBag<int>(numbers), "no order");
Refuses(new PriorityQueue<int, int>().UnorderedItems, "no order");
Refuses(Complex.One, "Real and Imaginary");
Refuses(new BitVector32(5), "RegisterSource<BitVector32>");
Refuses(new SqlDecimal(1), "RegisterSource<SqlDecimal>");
Refuses(TimeSpan.Zero, "RegisterSource<TimeSpan>");
Refuses(new XElement("a", 1), "RegisterSource<XElement>");
Refuses(new PointF(1, 2), "RegisterSource<PointF>");
Tensor.RegisterSource<PointF>(point => point.ToVector2());
Reads(new PointF(1, 2), point => new[] { point.X, point.Y });
return failures;

static T[][] Grid<T>(int height, int width, Func<int, int, T> at) =>
    [.. Enumerable.Range(0, height).Select(i => Enumerable.Range(0, width).Select(j => at(i, j)).ToArray())];

// Alone, and as the rows of an array and of a lazy sequence.
void Reads<T>(T data, Func<T, object> own)
    where T : notnull => Judge(data, () =>
{
    Tensor one = Tensor.From(own(data)), two = Tensor.Stack([one, one]);
    T[] pair = [data, data];
    (Tensor Got, Tensor Due)[] results =
        [(Tensor.From(data), one), (Tensor.From(pair), two), (Tensor.From(pair.Select(each => each)), two)];
    return results.Where(r => r.Got.DType != r.Due.DType || !r.Got.Equal(r.Due))
        .Select(r => $"gives {r.Got}, not {r.Due}").FirstOrDefault();
});

void Refuses(object data, string wayIn) => Judge(data, () =>
{
    try
    {
        return $"gives {Tensor.From(data)}";
    }
    catch (ArgumentException error) when (error.Message.Contains(wayIn))
    {
        return null;
    }
});

void Judge(object data, Func<string?> findFault)
{
    string? fault;
    try
    {
        fault = findFault();
    }
    catch (Exception error)
    {
        fault = error.Message;
    }
    if (fault != null)
    {
        Console.WriteLine($"{data.GetType()}: {fault}");
        failures++;
    }
}
