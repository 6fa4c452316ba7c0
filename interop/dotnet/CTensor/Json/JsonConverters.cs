using System.Globalization;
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
    public override void Write(Utf8JsonWriter writer, T value, JsonSerializerOptions options)
    {
        var arrays = new JsonArrays(writer, options.NumberHandling);
        if (value is Tensor tensor)
        {
            arrays.Write(tensor);
            return;
        }
        using Ragged? unpadded = (value as Batch)?.ToRagged();
        arrays.Write(unpadded ?? (Ragged)(NativeObject)value);
    }

    /// <summary>Whether all numbers are integers, and one is past int64. Those two dtypes have no common one.</summary>
    private static bool IsUnsigned(object? data) =>
        Holds(data, item => item is ulong) && !Holds(data, item => item is double or double[]);

    private static bool Holds(object? data, Predicate<object?> test) =>
        data is object?[] items ? Array.Exists(items, item => Holds(item, test)) : test(data);
}

/// <summary>Writes numbers as System.Text.Json writes arrays of the same type.</summary>
internal readonly unsafe struct JsonArrays(Utf8JsonWriter writer, JsonNumberHandling handling)
{
    private static readonly Function Choose = new("Ragged.__getitem__");

    public void Write(Ragged rows)
    {
        writer.WriteStartArray();
        for (long i = 0, count = rows.Count; i < count; i++)
        {
            ulong handle = Call.To(Choose).With(rows).With(i).ToHandle();
            Info info;
            using NativeObject row =
                Core.Table->Describe(handle, &info) == Status.Ok ? new Tensor(handle) : new Ragged(handle);
            if (row is Tensor tensor)
            {
                Write(tensor);
            }
            else
            {
                Write((Ragged)row);
            }
        }
        writer.WriteEndArray();
    }

    public void Write(Tensor tensor)
    {
        DType own = tensor.DType;
        DType wide = own is DType.Bool or DType.UInt64 or DType.Float64 ? own
            : own.IsFloatingPoint() ? DType.Float32
            : DType.Int64;
        using var block = new PinnedBlock(tensor, wide);
        Write(block.Node);
    }

    private void Write(scoped in Node node)
    {
        if (node.Rank == 0)
        {
            WriteNumber(ref node.First, node.DType);
            return;
        }
        writer.WriteStartArray();
        for (long i = 0; i < node.Length; i++)
        {
            if (node.Rank == 1)
            {
                WriteNumber(ref Unsafe.Add(ref node.First, (nint)(i * node.DType.Size())), node.DType);
            }
            else
            {
                Write(node.Select(i));
            }
        }
        writer.WriteEndArray();
    }

    private void WriteNumber(ref byte element, DType dtype)
    {
        switch (dtype)
        {
            case DType.Bool:
                writer.WriteBooleanValue(element != 0);
                break;
            case DType.Int64 when Unsafe.As<byte, long>(ref element) is var number && !WroteAsText(number):
                writer.WriteNumberValue(number);
                break;
            case DType.UInt64 when Unsafe.As<byte, ulong>(ref element) is var number && !WroteAsText(number):
                writer.WriteNumberValue(number);
                break;
            case DType.Float32 when Unsafe.As<byte, float>(ref element) is var number && !WroteAsText(number):
                writer.WriteNumberValue(number);
                break;
            case DType.Float64 when Unsafe.As<byte, double>(ref element) is var number && !WroteAsText(number):
                writer.WriteNumberValue(number);
                break;
        }
    }

    private bool WroteAsText<TNumber>(TNumber number)
        where TNumber : System.Numerics.INumberBase<TNumber>
    {
        bool isText = (handling & JsonNumberHandling.WriteAsString) != 0
            || ((handling & JsonNumberHandling.AllowNamedFloatingPointLiterals) != 0 && !TNumber.IsFinite(number));
        if (isText)
        {
            writer.WriteStringValue(number.ToString(null, CultureInfo.InvariantCulture));
        }
        return isText;
    }
}
