using System.Globalization;
using System.Numerics;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace CTensor;

/// <summary>Writes numbers as System.Text.Json writes arrays of the same type.</summary>
internal readonly unsafe struct JsonArrays(Utf8JsonWriter writer, JsonNumberHandling handling)
{
    private static readonly Function Choose = new("Ragged.__getitem__");

    /// <summary>Takes a tensor or rows.</summary>
    public void Write(NativeObject value)
    {
        using Ragged? unpadded = (value as Batch)?.ToRagged();
        if (value is Tensor tensor)
        {
            WriteTensor(tensor);
        }
        else
        {
            WriteRows(unpadded ?? (Ragged)value);
        }
    }

    private void WriteRows(Ragged rows)
    {
        writer.WriteStartArray();
        for (long i = 0, count = rows.Count; i < count; i++)
        {
            ulong handle = Call.To(Choose).With(rows).With(i).ToHandle();
            Info info;
            using NativeObject row =
                Core.Table->Describe(handle, &info) == Status.Ok ? new Tensor(handle) : new Ragged(handle);
            Write(row);
        }
        writer.WriteEndArray();
    }

    private void WriteTensor(Tensor tensor)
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
        where TNumber : INumberBase<TNumber>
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
