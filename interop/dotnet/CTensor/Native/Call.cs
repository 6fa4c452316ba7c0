using System.Text;

namespace CTensor;

/// <summary>
/// One call into the core: <c>Call.To(function).With(argument).ToTensor()</c>. Each thread reuses one instance,
/// so a call allocates only its result.
/// </summary>
internal sealed unsafe partial class Call
{
    private const int ArenaBytes = 2048;

    [ThreadStatic]
    private static Call? idle;

    private readonly byte[] arena = GC.AllocateUninitializedArray<byte>(ArenaBytes, pinned: true);

    // What the arguments refer to. A tensor that became unreachable could be finalized before the call begins.
    private readonly List<object> alive = [];
    private readonly List<ulong> temporaries = [];
    private Value[] arguments = new Value[16];
    private int count;
    private int arenaUsed;
    private Function? function;

    /// <summary>Begins <c>tensor[...]</c>. It ends with <see cref="Read"/> or <see cref="Assign"/>.</summary>
    public static Call Into(Tensor tensor) => To(null).With(tensor);

    // Gathering an argument can run the user's code, which may make calls of its own.
    public static Call To(Function? function)
    {
        Collector.Relieve();
        Call call = idle ?? new Call();
        idle = null;
        call.function = function;
        return call;
    }

    public Call With(long value) => Add(new(ValueKind.Int, value));

    public Call With(bool value) => With((Scalar)value);

    public Call With(double value) => With((Scalar)value);

    public Call With(Scalar value) => Add(value.Value);

    public Call With(DType value) => Add(Value.Of(value));

    public Call With(NativeObject value, [CallerArgumentExpression(nameof(value))] string? name = null) =>
        Add(value, name, static (call, value) => call.Encode(value));

    public Call With(string value, [CallerArgumentExpression(nameof(value))] string? name = null) =>
        Add(value, name, static (call, value) => call.Encode(value));

    public Call With(Ints values, [CallerArgumentExpression(nameof(values))] string? name = null) =>
        Add(values.Items, name, static (call, values) => call.Encode(values));

    public Call With(double[] values, [CallerArgumentExpression(nameof(values))] string? name = null) =>
        Add(values, name, static (call, values) => call.EncodeList(values, static (_, value) => ((Scalar)value).Value));

    public Call WithIndex(TensorIndex item) => Add(item, null, static (call, item) => call.EncodeIndex(item));

    /// <summary>Each item is a tensor, a batch or nested data.</summary>
    public Call With(IEnumerable<object> items, [CallerArgumentExpression(nameof(items))] string? name = null) =>
        Add(items, name, static (call, items) =>
            call.EncodeList(items.ToArray(), static (call, item) => call.EncodeData(item)));

    /// <summary>A number stays a number, so that it promotes as in Python.</summary>
    public Call WithData(object data, [CallerArgumentExpression(nameof(data))] string? name = null) =>
        Add(data, name, static (call, data) => call.EncodeData(data));

    /// <summary>Nested data is passed as ragged rows.</summary>
    public Call WithRows(object rows) => Add(rows, nameof(rows), static (call, rows) =>
    {
        if (rows is NativeObject ready)
        {
            return call.Encode(ready);
        }
        ulong made = Packer.Ragged(rows, null, dialect: Dialect.Operand);
        call.temporaries.Add(made);
        return new(ValueKind.Handle, (long)made);
    });

    /// <summary>Boxed numbers have no dtype in common, so each is cast straight to that of the target.</summary>
    public Call WithValueFor(Tensor target, object value) => Add((target, value), null, static (call, pair) =>
    {
        (Tensor target, object value) = pair;
        ArgumentNullException.ThrowIfNull(value);
        return Source.For(value.GetType()) is { DeclaredRank: > 0, HasExactDType: false }
            ? call.EncodeCopy(value, target.DType)
            : call.EncodeData(value);
    });

    /// <summary>Takes the handle over.</summary>
    public Call WithTemporary(ulong handle)
    {
        temporaries.Add(handle);
        return Add(new(ValueKind.Handle, (long)handle));
    }

    public Call WithNone() => Add(default);

    public Call WithOptional(long? value) => Add(Value.Of(value));

    public Call WithOptional(bool? value) => value is bool given ? With(given) : WithNone();

    public Call WithOptional(double? value) => value is double given ? With(given) : WithNone();

    public Call WithOptional(Scalar? value) => value is Scalar given ? With(given) : WithNone();

    public Call WithOptional(DType? value) => value is DType given ? With(given) : WithNone();

    public Call WithOptional(NativeObject? value) => value == null ? WithNone() : With(value);

    public Call WithOptional(string? value) => value == null ? WithNone() : With(value);

    public Call WithOptional(Ints? values) => values?.Items == null ? WithNone() : With(values.Value);

    public Call WithOptional(double[]? values) => values == null ? WithNone() : With(values);

    public Call WithOptional(IEnumerable<object>? items) => items == null ? WithNone() : With(items);

    public Call WithOptionalData(object? data) => data == null ? WithNone() : WithData(data);

    /// <summary>Passes each item as an argument of its own.</summary>
    public Call WithEach(object?[] items, [CallerArgumentExpression(nameof(items))] string? name = null)
    {
        foreach (object? item in items ?? throw Abandon(new ArgumentNullException(name)))
        {
            WithOptionalData(item);
        }
        return this;
    }

    public Call WithIndices(TensorIndex[] items, [CallerArgumentExpression(nameof(items))] string? name = null)
    {
        foreach (TensorIndex item in items ?? throw Abandon(new ArgumentNullException(name)))
        {
            WithIndex(item);
        }
        return this;
    }

    public Call WithEach(Ints values, [CallerArgumentExpression(nameof(values))] string? name = null)
    {
        // A shape without axes is spelled as one empty sequence.
        if (values.Items is null or [])
        {
            return With(values, name);
        }
        foreach (long value in values.Items)
        {
            With(value);
        }
        return this;
    }

    private Call Add(Value value)
    {
        if (count == arguments.Length)
        {
            Array.Resize(ref arguments, 2 * count);
        }
        arguments[count++] = value;
        return this;
    }

    private Call Add<T>(T? argument, string? name, Func<Call, T, Value> encode)
    {
        try
        {
            return Add(encode(this, argument ?? throw new ArgumentNullException(name)));
        }
        catch
        {
            Reset();
            throw;
        }
    }

    private Exception Abandon(Exception error)
    {
        Reset();
        return error;
    }

    private Value Encode(NativeObject item)
    {
        alive.Add(item);
        return new(ValueKind.Handle, (long)item.Handle);
    }

    private Value Encode(string text)
    {
        int length = Encoding.UTF8.GetByteCount(text);
        byte* bytes = Allocate<byte>(length);
        Encoding.UTF8.GetBytes(text, new Span<byte>(bytes, length));
        return new(ValueKind.Text, (long)bytes, length);
    }

    private Value Encode(long[] values)
    {
        long* items = Allocate<long>(values.Length);
        values.CopyTo(new Span<long>(items, values.Length));
        return new(ValueKind.Ints, (long)items, values.Length);
    }

    private Value EncodeIndex(TensorIndex index)
    {
        if (index.Item.Kind != ValueKind.Slice)
        {
            return index.Data == null ? index.Item : EncodeData(index.Data);
        }
        Value* bounds = Allocate<Value>(3);
        (bounds[0], bounds[1], bounds[2]) = (Value.Of(index.Start), Value.Of(index.Stop), Value.Of(index.Item.Bits));
        return new(ValueKind.Slice, (long)bounds, 3);
    }

    private Value EncodeList<T>(T[] items, Func<Call, T, Value> encode)
    {
        Value* values = Allocate<Value>(items.Length);
        for (int i = 0; i < items.Length; i++)
        {
            values[i] = encode(this, items[i] ?? throw Errors.For(Status.Type, $"item {i} of the sequence is null"));
        }
        return new(ValueKind.List, (long)values, items.Length);
    }

    private Value EncodeData(object data)
    {
        if (Scalar.From(data) is Scalar number)
        {
            return number.Value;
        }
        return data switch
        {
            NativeObject item => Encode(item),
            TensorIndex item => EncodeIndex(item),
            Index position => EncodeIndex(position),
            Range range => EncodeIndex(range),
            _ => EncodeCopy(data),
        };
    }

    private Value EncodeCopy(object data, DType? dtype = null)
    {
        temporaries.Add(Packer.Dense(data, dtype, dialect: Dialect.Operand));
        return new(ValueKind.Handle, (long)temporaries[^1]);
    }

    private T* Allocate<T>(int length)
        where T : unmanaged
    {
        long bytes = (((long)length * sizeof(T)) + 7) & ~7L;
        if (bytes > ArenaBytes - arenaUsed)
        {
            T[] own = GC.AllocateUninitializedArray<T>(length, pinned: true);
            alive.Add(own);
            return (T*)Unsafe.AsPointer(ref MemoryMarshal.GetArrayDataReference(own));
        }
        byte* start = (byte*)Unsafe.AsPointer(ref MemoryMarshal.GetArrayDataReference(arena)) + arenaUsed;
        arenaUsed += (int)bytes;
        return (T*)start;
    }

    private void Reset()
    {
        Core.Release(CollectionsMarshal.AsSpan(temporaries));
        temporaries.Clear();
        alive.Clear();
        count = arenaUsed = 0;
        idle = this;
    }
}
