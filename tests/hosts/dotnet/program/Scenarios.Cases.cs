using System.IO;
using System.Text.Json;
using System.Text.Json.Nodes;

internal static partial class Scenarios
{
    /// <summary>Runs the shared packing cases on standard input, and prints what each gave as a line of JSON.</summary>
    public static int PackingCases()
    {
        foreach (JsonNode? each in JsonNode.Parse(Console.In.ReadToEnd())!.AsArray())
        {
            using var scope = Scope.Open();
            Console.WriteLine(JsonSerializer.Serialize(new PackingCase(each!).Run()));
        }
        Equal(0, Tensor.LiveCount);
        return 0;
    }
}

/// <summary>tests/cases/README.md has the format.</summary>
internal sealed class PackingCase(JsonNode definition)
{
    private static readonly Dictionary<string, Type> Types = new()
    {
        ["bool"] = typeof(bool),
        ["int16"] = typeof(short),
        ["int32"] = typeof(int),
        ["int64"] = typeof(long),
        ["float32"] = typeof(float),
        ["float64"] = typeof(double),
    };

    private Tensor? target;

    public Dictionary<string, object?> Run()
    {
        target = (Tensor?)Build(Option("out"));
        Tensor? before = target?.Clone();
        object result;
        try
        {
            result = (definition["then"]?.AsArray() ?? []).Aggregate(Call(), (rows, step) => Follow(rows, step!));
        }
        catch (Exception error)
        {
            bool? keepsOut = before?.Equal(target!);
            return new() { ["error"] = KindOf(error), ["message"] = error.Message, ["keeps_out"] = keepsOut };
        }
        return (definition["gives"]?.AsObject() ?? [])
            .ToDictionary(fact => fact.Key, fact => Observe(result, fact.Key));
    }

    public static string KindOf(Exception error) => error switch
    {
        RaggedException => "ragged",
        ShapeException => "shape",
        OverflowException => "overflow",
        IndexOutOfRangeException => "index",
        _ => error.GetType() == typeof(ArgumentException) ? "type or value" : error.ToString(),
    };

    public static object? Observe(dynamic result, string fact) => fact switch
    {
        "groups" => result,
        "source" => Plain(result.Source),
        _ when result is Windows windows => Observe(windows.Rows, fact),
        "lengths" => Plain(result.Lengths),
        "offsets" => Plain(result.Offsets),
        "positions" => Plain(result.Positions),
        "segments" => Plain(result.Segments),
        "mask" => Plain(result.Mask()),
        _ when result is not Tensor => Observe(result.Values, fact),
        "dtype" => result.DType.ToString().ToLowerInvariant(),
        "shape" => result.Shape,
        _ => Plain(result),
    };

    private static object Plain(Tensor tensor) => tensor.Ndim > 0 ? tensor.Unbind().Select(Plain).ToArray()
        : !tensor.IsFloatingPoint ? tensor.Item<long>()
        : tensor.Item<double>() is var real && double.IsNaN(real) ? "nan"
        : real;

    private static T? Named<T>(JsonNode? name)
        where T : struct, Enum => name == null ? null : Enum.Parse<T>((string)name!, ignoreCase: true);

    private static Type Nest(Type type, JsonNode? content) =>
        content is JsonArray items ? Nest(type, items.FirstOrDefault()).MakeArrayType() : type;

    private JsonNode? Option(string name) => definition["options"]?[name];

    public static PerAxis? SizesOf(JsonNode? node) =>
        node is JsonArray each ? (PerAxis?)each.Deserialize<long[]>() : (long?)node;

    private PerAxis? Sizes(string name) => SizesOf(Option(name));

    private Scalar? Number(string name) => NumberOf(Option(name));

    public Scalar? NumberOf(JsonNode? node) => Build(node) switch
    {
        long integer => integer,
        double real => real,
        bool flag => flag,
        _ => (Scalar?)null,
    };

    private object Call()
    {
        object data = Build(definition["data"])!;
        DType? dtype = Named<DType>(Option("dtype"));
        Scalar padValue = Number("pad_value") ?? 0;
        return (string)definition["call"]! switch
        {
            "tensor" => Tensor.From(data, dtype, Number("null_value")),
            "ragged" => Ragged.From(data, dtype, Number("null_value"), Sizes("item_shape")),
            "windows" => Ragged.Windows(data, (long)Option("length")!, (long?)Option("overlap") ?? 0),
            "pack" => Pack.From(data, (long)Option("length")!, padValue),
            "buckets" => Batch.Buckets(data, (long)Option("max_elements")!),
            _ => (object)Batch.From(
                data, dtype, padValue, Sizes("length"), Sizes("multiple_of"), Named<Side>(Option("side")) ?? Side.Right,
                Named<Side>(Option("truncate")), target, Sizes("max_length"), Sizes("dim"), Number("null_value"),
                Sizes("item_shape")),
        };
    }

    private object Follow(dynamic rows, JsonNode step) => (string)step[0]! switch
    {
        "row" => rows[(long)step[1]!],
        "rows" => rows[(TensorIndex)step[1].Deserialize<int[]>()!],
        "slice" => rows[(TensorIndex)((int)step[1]!..(int)step[2]!)],
        "with_values" => rows.WithValues((Tensor)Build(step[1])!),
        "sum" => rows.Sum(),
        "mean" => rows.Mean(),
        "amax" => rows.Amax(),
        "amin" => rows.Amin(),
        "last" => rows.Last(),
        "to_ragged" => rows.ToRagged(),
        "to_batch" => rows.ToBatch(),
        "positions" => rows.Positions(),
        "unpack" => rows.Unpack(),
        var name => throw new InvalidDataException($"no such step: {name}"),
    };

    public object? Build(JsonNode? node) => node switch
    {
        null => null,
        JsonArray items => items.Select(Build).ToList(),
        JsonValue leaf => leaf.TryGetValue(out long integer) ? integer
            : leaf.TryGetValue(out double real) ? real
            : leaf.TryGetValue(out bool flag) ? flag
            : (object)(string)leaf!,
        _ => node.AsObject().Single() switch
        {
            ("out", var row) => target![(long)row!],
            ("tensor", var typed) when typed!.AsObject().Single() is var (name, content) =>
                Tensor.From(Build(content)!, Named<DType>(name)),
            var (name, content) => content.Deserialize(Nest(Types[name], content)),
        },
    };
}
