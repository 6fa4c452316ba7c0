using System.IO;
using System.Text.Json;
using System.Text.Json.Nodes;

internal static partial class Scenarios
{
    /// <summary>
    /// Runs the shared cases of collating on standard input, and prints what each gave as a line of JSON.
    /// </summary>
    public static int CollatingCases()
    {
        foreach (JsonNode? each in JsonNode.Parse(Console.In.ReadToEnd())!.AsArray())
        {
            using var scope = Scope.Open();
            Console.WriteLine(JsonSerializer.Serialize(new CollatingCase(each!).Run()));
        }
        Equal(0, Tensor.LiveCount);
        return 0;
    }

    /// <summary>Checks the files that Python left in the current folder, and writes the same data for it.</summary>
    public static int ExchangeFiles()
    {
        using var scope = Scope.Open();
        int[][] ids = [[1], [], [2, 3]];
        var samples =
            ids.Zip(["a", "é", ""]).Select((pair, i) => new { Ids = pair.First, Label = i % 2, Note = pair.Second });
        foreach (bool mmap in new[] { false, true })
        {
            Fields theirs = Fields.Load("python.safetensors", mmap);
            Equal(ids, theirs.Ragged("Ids").ToArray<int[][]>());
            Holds("[0, 1, 0]", theirs["Label"], DType.Int64);
            Equal(["a", "é", ""], theirs.List("Note"));
            Equal([ids, []], Ragged.Load("python-documents.safetensors", mmap).ToArray<int[][][]>());
        }
        Fields.From(samples).Save("whole.safetensors");
        Fields.Save(samples.Chunk(2).Select(Fields.From), "parts.safetensors");
        Ragged.From(new[] { ids, [] }).Save("documents.safetensors");
        return 0;
    }
}

/// <summary>tests/cases/README.md has the format.</summary>
internal sealed class CollatingCase(JsonNode definition)
{
    private readonly PackingCase nodes = new(definition);

    public Dictionary<string, object?> Run()
    {
        Fields fields;
        try
        {
            fields = Collator().Collate(definition["samples"]!.AsArray().Select(Record));
        }
        catch (Exception error)
        {
            return new() { ["error"] = PackingCase.KindOf(error), ["message"] = error.Message };
        }
        return (definition["gives"]?.AsObject() ?? []).ToDictionary(field => field.Key, object? (field) =>
            field.Value!.AsObject().ToDictionary(fact => fact.Key, fact => fact.Key switch
            {
                "list" => fields.List(field.Key),
                "lengths" => PackingCase.Observe(fields.Batch(field.Key), fact.Key),
                _ => PackingCase.Observe(fields[field.Key], fact.Key),
            }));
    }

    private Dictionary<string, object?> Record(JsonNode? fields) => fields!.AsObject().ToDictionary(
        field => field.Key,
        field => field.Value is JsonObject node && node["record"] is JsonNode inner
            ? Record(inner) : nodes.Build(field.Value));

    private DataCollator Collator()
    {
        var collator = new DataCollator();
        JsonObject options = definition["options"]?.AsObject() ?? [];
        foreach ((string option, JsonNode? value) in options)
        {
            JsonNode? byField =
                option.EndsWith("_of") && option != "multiple_of" ? value : (value as JsonObject)?["by_field"];
            collator = option switch
            {
                "pack" => collator.Pack((long)value!, (bool)options["causal"]!, (bool?)options["square_mask"] ?? true),
                "causal" or "square_mask" => collator,
                _ when byField == null => Set(collator, option, [], value),
                _ => byField.AsObject().Aggregate(
                    collator, (sofar, each) => Set(sofar, option, [each.Key], each.Value)),
            };
        }
        return collator;
    }

    /// <summary>Calls the option's method, for all fields or for the one that is given.</summary>
    private DataCollator Set(DataCollator collator, string option, object[] field, JsonNode? value)
    {
        var method = typeof(DataCollator).GetMethods().Single(each =>
            each.Name.Equals(option.Replace("_", ""), StringComparison.OrdinalIgnoreCase)
            && each.GetParameters().Length == field.Length + 1);
        Type type = method.GetParameters()[^1].ParameterType;
        object argument = type.IsEnum ? Enum.Parse(type, (string)value!, ignoreCase: true)
            : type == typeof(PerAxis) ? PackingCase.SizesOf(value)!
            : type == typeof(Scalar) ? nodes.NumberOf(value)!
            : nodes.Build(value)!;
        return (DataCollator)method.Invoke(collator, [.. field, argument])!;
    }
}
