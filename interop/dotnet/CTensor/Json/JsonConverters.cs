using System.Text.Json;
using System.Text.Json.Serialization;

namespace CTensor;

/// <summary>
/// Writes a tensor or rows as nested arrays, rows without their padding, and reads them back as bool, int64 or
/// float64. System.Text.Json finds it by itself. NaN and the infinities follow its <c>NumberHandling</c>.
/// </summary>
/// <typeparam name="T"><see cref="Tensor"/>, <see cref="Batch"/> or <see cref="Ragged"/>.</typeparam>
[EditorBrowsable(EditorBrowsableState.Never)]
public sealed class NestedArrayConverter<T> : JsonConverter<T>
    where T : NativeObject
{
    /// <inheritdoc/>
    public override T Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options)
    {
        using JsonDocument document = JsonDocument.ParseValue(ref reader);
        try
        {
            object data = JsonSource.Plain(document.RootElement, null, options.NumberHandling)!;
            DType? dtype = IsUnsigned(data) ? DType.UInt64 : null;
            NativeObject result = typeof(T) == typeof(Batch) ? Batch.From(data, dtype)
                : typeof(T) == typeof(Ragged) ? Ragged.From(data, dtype)
                : new Tensor(Packer.Dense(data, dtype, dialect: Dialect.Operand));
            return (T)result;
        }
        catch (Exception error) when (error is ArgumentException or OverflowException)
        {
            throw new JsonException(error.Message, error);
        }
    }

    /// <inheritdoc/>
    public override void Write(Utf8JsonWriter writer, T value, JsonSerializerOptions options) =>
        new JsonArrays(writer, options.NumberHandling).Write(value);

    /// <summary>Whether all numbers are integers, and one is past int64. Those two dtypes have no common one.</summary>
    private static bool IsUnsigned(object? data) =>
        JsonSource.Holds(data, item => item is ulong) && !JsonSource.Holds(data, item => item is double or double[]);
}

/// <summary>
/// Writes fields as an object with an array for each, and reads them back. It too is found by itself.
/// </summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public sealed class FieldsConverter : JsonConverter<Fields>
{
    /// <inheritdoc/>
    public override Fields Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options)
    {
        JsonElement root = JsonElement.ParseValue(ref reader);
        if (root.ValueKind != JsonValueKind.Object)
        {
            throw new JsonException("Fields are read from an object that has an array for each field");
        }
        try
        {
            return Fields.From(
                root.EnumerateObject().ToDictionary(field => field.Name, field => ColumnOf(field.Value)));
        }
        catch (Exception error) when (error is ArgumentException or OverflowException)
        {
            throw new JsonException(error.Message, error);
        }

        // A column that holds objects is left as JSON, so that they become nested fields or a list.
        object? ColumnOf(JsonElement column) => JsonSource.Plain(column, null, options.NumberHandling) is var plain
            && column.ValueKind == JsonValueKind.Array && JsonSource.Holds(plain, item => item is Refusal)
                ? column.EnumerateArray()
                : plain;
    }

    /// <inheritdoc/>
    public override void Write(Utf8JsonWriter writer, Fields value, JsonSerializerOptions options)
    {
        writer.WriteStartObject();
        foreach ((string name, object? column) in value.Columns())
        {
            writer.WritePropertyName(name);
            if (column is NativeObject numbers)
            {
                new JsonArrays(writer, options.NumberHandling).Write(numbers);
                continue;
            }
            writer.WriteStartArray();
            foreach (object? item in (IReadOnlyList<object?>)column!)
            {
                if (item is null or string)
                {
                    writer.WriteStringValue((string?)item);
                }
                else
                {
                    JsonSerializer.Serialize(writer, item, options.GetTypeInfo(item.GetType()));
                }
            }
            writer.WriteEndArray();
        }
        writer.WriteEndObject();
    }
}
