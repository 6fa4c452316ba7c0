namespace CTensor;

// Each of these makes the call, and ends the use of this instance.
internal sealed unsafe partial class Call
{
    public ulong ToHandle() => Invoke(static result => HandleOf(result));

    /// <summary>An operation whose flags ask for no further result gives its only one bare.</summary>
    public ulong[] ToHandles() => Invoke(static result =>
        result.Kind == ValueKind.List ? Array.ConvertAll(result.Items.ToArray(), HandleOf) : [HandleOf(result)]);

    public Tensor ToTensor() => new(ToHandle());

    public Tensor[] ToTensors() => Array.ConvertAll(ToHandles(), handle => new Tensor(handle));

    public ValuesIndices ToValuesIndices()
    {
        Tensor[] pair = ToTensors();
        return new(pair[0], pair[1]);
    }

    public Tensor ToTensor(string advice) => Outcome.Tensor(ToHandle(), advice);

    public Ragged ToRagged() => new(ToHandle());

    public Ragged ToRagged(string advice) => new(Outcome.Rows(ToHandle(), advice));

    public RaggedValuesIndices ToRaggedValuesIndices()
    {
        ulong[] pair = ToHandles();
        return new(new Ragged(pair[0]), new Ragged(pair[1]));
    }

    public Generator ToGenerator() => new(ToHandle());

    public bool ToBool() => ToLong() != 0;

    public DType ToDType() => (DType)ToLong();

    public long ToLong() => Invoke(static result => result.Bits);

    public Scalar ToScalar() => Invoke(static result => Scalar.From((int)result.Kind, result.Bits)!.Value);

    public int[][] ToGroups() => Invoke(static result => Array.ConvertAll(result.Items.ToArray(), GroupOf));

    public int[]? ToGroup() => Invoke(static result => result.Kind == ValueKind.None ? null : GroupOf(result));

    public string ToText() => Invoke(static result => result.Text);

    public string? ToOptionalText() => Invoke(static result => result.Kind == ValueKind.None ? null : result.Text);

    /// <summary>For work in place, whose result is the tensor that the caller has already.</summary>
    public T ToSelf<T>(T self)
    {
        Run();
        return self;
    }

    public void Run()
    {
        if (Invoke(static result => result) is { Kind: ValueKind.Handle } unwanted)
        {
            Core.Release((ulong)unwanted.Bits);
        }
    }

    /// <summary>The arguments are a tensor and the items of an index.</summary>
    public Tensor Read() => new(ReadHandle());

    /// <summary>The first argument may be rows too.</summary>
    public ulong ReadHandle()
    {
        ulong result;
        try
        {
            fixed (Value* first = arguments)
            {
                Core.Table->Index((ulong)first->Bits, first + 1, count - 1, &result).Check();
            }
        }
        finally
        {
            Reset();
        }
        return result;
    }

    /// <summary>The arguments are a tensor, a value and the items of an index.</summary>
    public void Assign()
    {
        try
        {
            fixed (Value* first = arguments)
            {
                Core.Table->Assign((ulong)first->Bits, first + 2, count - 2, first + 1).Check();
            }
        }
        finally
        {
            Reset();
        }
    }

    private static int[] GroupOf(Value group) => Array.ConvertAll(group.Items.ToArray(), row => checked((int)row.Bits));

    private static ulong HandleOf(Value result) => result.Kind == ValueKind.Handle
        ? (ulong)result.Bits
        : throw Errors.For(Status.Runtime, $"ctensor gave a value of kind {result.Kind}, not an object");

    // The result is read before anything is released: its items last only until this thread's next call.
    private T Invoke<T>(Func<Value, T> read)
    {
        try
        {
            Value result;
            fixed (Value* first = arguments)
            {
                Core.Table->Call(function!.Pointer, first, count, &result).Check();
            }
            return read(result);
        }
        finally
        {
            Reset();
        }
    }
}
