using System.Globalization;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;

namespace CTensor;

/// <summary>The documents, elements and nodes of System.Text.Json. Numbers are long, ulong or double.</summary>
internal sealed class JsonSource : IndirectSource
{
    public const string ObjectFault = "which has named fields; pass one of its arrays, or use Fields.From()";

    private const double ExactInDouble = 1L << 53;

    private static readonly Refusal AnObject = new($"a JSON object, {ObjectFault}");

    /// <summary>Turns a whole tree into arrays and boxed numbers.</summary>
    public static object? Plain(
        JsonElement element, DType? target, JsonNumberHandling handling = JsonNumberHandling.Strict, int depth = 0)
    {
        switch (element.ValueKind)
        {
            case JsonValueKind.Array:
                var row = new NumberRow(element.GetArrayLength(), target);
                foreach (JsonElement item in element.EnumerateArray())
                {
                    if (!row.TryAdd(item))
                    {
                        return Items(element, target, handling, Below(depth));
                    }
                }
                return row.Numbers;
            case JsonValueKind.Number:
                return Number(element, target);
            case JsonValueKind.True or JsonValueKind.False:
                return element.GetBoolean();
            case JsonValueKind.String:
                return Quoted(element.GetString()!, handling);
            default:
                return element.ValueKind == JsonValueKind.Object ? AnObject : null;
        }
    }

    /// <summary>Searches a plain tree.</summary>
    public static bool Holds(object? plain, Predicate<object?> test) =>
        plain is object?[] items ? Array.Exists(items, item => Holds(item, test)) : test(plain);

    /// <summary>As the value of a field, an object is a dictionary and text is a string.</summary>
    public static object? AsField(object value) => value switch
    {
        JsonValue leaf => AsField(leaf.GetValue<object>()),
        JsonElement { ValueKind: JsonValueKind.Object } record =>
            record.EnumerateObject().Select(each => KeyValuePair.Create(each.Name, (object?)each.Value)).ToArray(),
        JsonElement { ValueKind: JsonValueKind.String or JsonValueKind.Null } leaf => leaf.GetString(),
        _ => value,
    };

    public override object? Read(object value, Reader reader) => value switch
    {
        JsonDocument document => Plain(document.RootElement, reader.Target),
        JsonElement element => Plain(element, reader.Target),
        JsonElement.ArrayEnumerator items => items.Select(item => Plain(item, reader.Target)).ToArray(),
        JsonNode node => Plain(node, reader.Target, 0),
        _ => AnObject,
    };

    private static object? Plain(JsonNode? node, DType? target, int depth)
    {
        if (node is JsonArray array)
        {
            var row = new NumberRow(array.Count, target);
            for (int i = 0; i < array.Count; i++)
            {
                if (array[i] is not JsonValue leaf || !leaf.TryGetValue(out JsonElement item) || !row.TryAdd(item))
                {
                    return Items(array, target, Below(depth));
                }
            }
            return row.Numbers;
        }

        // A value that was not parsed is still the program's own number or array.
        return node is not JsonValue value ? (node == null ? null : AnObject)
            : value.TryGetValue(out JsonElement element) ? Plain(element, target, depth: depth)
            : value.GetValue<object>();
    }

    private static object?[] Items(JsonElement array, DType? target, JsonNumberHandling handling, int depth) =>
        [.. array.EnumerateArray().Select(item => Plain(item, target, handling, depth))];

    private static object?[] Items(JsonArray array, DType? target, int depth) =>
        [.. array.Select(item => Plain(item, target, depth))];

    private static int Below(int depth) => depth < Axes.Limit ? depth + 1 : throw Measurer.TooDeep();

    /// <summary>An integer target gets all the digits, however the number is written.</summary>
    private static object Number(JsonElement number, DType? target) => number.TryGetInt64(out long signed) ? signed
        : number.TryGetUInt64(out ulong unsigned) ? unsigned
        : target.IsInteger() && number.TryGetDecimal(out decimal exact) ? exact
        : number.GetDouble();

    private static object Quoted(string text, JsonNumberHandling handling)
    {
        bool takesAny = handling.HasFlag(JsonNumberHandling.AllowReadingFromString);
        bool takesNames = takesAny || handling.HasFlag(JsonNumberHandling.AllowNamedFloatingPointLiterals);
        CultureInfo culture = CultureInfo.InvariantCulture;
        return takesNames && text is "NaN" or "Infinity" or "-Infinity" ? double.Parse(text, culture)
            : !takesAny ? text
            : long.TryParse(text, NumberStyles.AllowLeadingSign, culture, out long signed) ? signed
            : ulong.TryParse(text, NumberStyles.None, culture, out ulong unsigned) ? unsigned
            : double.TryParse(text, NumberStyles.Float, culture, out double real) && double.IsFinite(real) ? real
            : text;
    }

    /// <summary>Gathers an array of numbers without boxes: as longs, until one of them is not.</summary>
    private struct NumberRow(int length, DType? target)
    {
        private long[]? integers;
        private double[]? reals;
        private int count;

        /// <summary>An empty array has no dtype.</summary>
        public readonly Array Numbers => reals ?? integers ?? (Array)Array.Empty<object>();

        public bool TryAdd(JsonElement item)
        {
            if (item.ValueKind != JsonValueKind.Number || count == length)
            {
                return false;
            }
            if (reals == null && item.TryGetInt64(out long integer))
            {
                (integers ??= new long[length])[count++] = integer;
                return true;
            }
            if (target.IsInteger() || !item.TryGetDouble(out double real) || (reals == null && real >= ExactInDouble))
            {
                return false;
            }
            reals ??= integers == null ? new double[length] : Array.ConvertAll(integers, each => (double)each);
            reals[count++] = real;
            return true;
        }
    }
}
