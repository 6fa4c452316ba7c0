namespace CTensor;

internal enum FieldKind
{
    /// <summary>Only nulls have come so far.</summary>
    Unknown,
    Scalars,
    Arrays,
    List,
    Record,

    /// <summary>Numbers or rows by their declared type. Which of the two shows when all have come.</summary>
    Numbers,

    /// <summary>
    /// Containers that may yet turn out to hold text. So they are kept as they are, beside their copies.
    /// </summary>
    Containers,
}

/// <summary>
/// One field of the samples while they are read: a column of numbers, a list, or a record of further fields.
/// </summary>
internal sealed class Field : Column
{
    private const int Deepest = 32;

    private readonly Field? parent;
    private readonly Source? declared;
    private Layout? layout;
    private Dictionary<string, Field>? childrenByKey;
    private long nulls;
    private long records;

    /// <summary>The samples themselves have no key and no parent.</summary>
    public Field(Reader reader, long expected, string key = "", Field? parent = null, Source? declared = null)
        : base(reader, expected)
    {
        (Key, this.parent, this.declared) = (key, parent, declared);
        Name = parent?.parent == null ? key : $"{parent.Name}.{key}";
    }

    public string Key { get; }

    /// <summary>The keys from the samples to this field, with dots between.</summary>
    public string Name { get; }

    public FieldKind Kind { get; private set; }

    public Field[]? Children { get; set; }

    public List<object?>? Objects { get; private set; }

    /// <summary>What a packer reads: this column, or one that was given whole.</summary>
    public object Data => Whole ?? this;

    /// <summary>The dtype of the numbers, if they or their type tell one.</summary>
    public DType? DType { get; private set; }

    /// <summary>The axes of one sample's value.</summary>
    public int Rank { get; private set; }

    /// <summary>How many samples have come.</summary>
    public long Samples => Objects?.Count ?? Math.Max(Count, records) + nulls;

    private object? Whole { get; set; }

    private string Label => parent == null ? "" : $".{Name}";

    public Field[] NewChildren((string Key, Source? Declared)[] members)
    {
        var children = new Field[members.Length];
        for (int i = 0; i < members.Length; i++)
        {
            children[i] = new Field(Reader, Expected, members[i].Key, this, members[i].Declared);
        }
        return children;
    }

    public Field? Child(string key)
    {
        childrenByKey ??= Children!.DistinctBy(child => child.Key).ToDictionary(child => child.Key);
        return childrenByKey.GetValueOrDefault(key);
    }

    /// <summary>Reads the samples, with no box or cast for each if their declared type has the members.</summary>
    public void AddSamples<T>(IEnumerable<T> samples, ReadOnlySpan<T> stored)
    {
        if (Layout.Of(Source.For(typeof(T))) is not MemberLayout<T> typed)
        {
            foreach (T sample in samples)
            {
                Reader.Copier.Charge(sizeof(long));
                AddValue(sample);
            }
            return;
        }
        (Kind, layout) = (FieldKind.Record, typed);
        (MemberLayout<T>.Loop add, Field[] fields) = (typed.AddRun, typed.FieldsIn(this));
        if (!stored.IsEmpty)
        {
            records = add(ref MemoryMarshal.GetReference(stored), stored.Length, fields);
            if (records < stored.Length)
            {
                throw NullRecord();
            }
            return;
        }
        foreach (T sample in samples)
        {
            Reader.Copier.Charge(sizeof(long) * fields.Length);
            records += add(ref Unsafe.AsRef(in sample), 1, fields) == 1 ? 1 : throw NullRecord();
        }
    }

    /// <summary>Takes the values of all samples at once.</summary>
    public void SetColumn(object? column)
    {
        Source source = Reader.SourceOf(column, 0);
        if (column is Tensor or Batch or Ragged || source is { DeclaredRank: > 0, DeclaredDType: not null })
        {
            // A column is measured before its dtype is known, and read again then. Only some can be read twice.
            Type element = source.Type!;
            while (element.IsArray)
            {
                element = element.GetElementType()!;
            }
            bool isStored = column is NativeObject || Elements.Stored(element) != null;
            (Kind, Whole) = (FieldKind.Numbers, isStored ? column : Reader.Copier.CopyItem(column));
            return;
        }
        if (column is not System.Collections.IEnumerable values || column is string || source.HoldsNumbers)
        {
            throw Errors.For(
                Status.Type,
                $"samples{Label} is {(column == null ? "null" : $"a {column.GetType()}")}, but a dictionary that is "
                + "passed whole holds a column for each field; put a single sample in an array");
        }
        foreach (object? value in values)
        {
            AddValue(value);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void AddNullable<T>(T? number)
        where T : unmanaged
    {
        if (number.HasValue)
        {
            AddNumber(number.GetValueOrDefault());
        }
        else
        {
            Add(null);
        }
    }

    public void AddDecimal(decimal number)
    {
        if (Reader.Target.IsInteger())
        {
            Add(number);
        }
        else
        {
            AddNumber(WideNumbers.Nearest(number));
        }
    }

    public void AddRecord<T>(T record)
        where T : struct
    {
        if (layout == null)
        {
            Nest(Layout.Of(declared!)!);
        }
        var typed = (MemberLayout<T>)layout!;
        typed.AddRun(ref record, 1, typed.FieldsIn(this));
        records++;
    }

    /// <summary>Adds a value of any type. The first that is not null decides what the field is.</summary>
    public void AddValue(object? value)
    {
        value = value is null or string ? value : Plain(value);
        if (Kind == FieldKind.Unknown && value != null)
        {
            Decide(value);
        }
        switch (Kind)
        {
            case FieldKind.Unknown:
                nulls++;
                break;
            case FieldKind.Record:
                layout!.Add(value ?? throw NullRecord(), this);
                records++;
                break;
            case FieldKind.List:
                Objects!.Add(value);
                break;
            default:
                Objects?.Add(value);
                Add(value);
                break;
        }
    }

    /// <summary>Lists the fields below this one that are no records, each with its kind settled.</summary>
    public void CollectLeaves(List<Field> leaves)
    {
        foreach (Field child in Children!)
        {
            if (child.Children != null)
            {
                child.CollectLeaves(leaves);
                continue;
            }
            try
            {
                child.Settle();
            }
            catch (Exception error) when (Errors.StatusOf(error) != Status.Ok)
            {
                throw child.Placed(error);
            }
            leaves.Add(child);
        }
    }

    /// <summary>The error for a record that differs from the first.</summary>
    public Exception Unlike(string fault, string? first = null) => Errors.For(
        Status.Value, $"samples[{Samples}]{Label} {fault}{(first == null ? "" : $", but samples[0]{Label} {first}")}");

    /// <summary>Rewrites an error about this field's data, so that it names the sample and the field.</summary>
    public Exception Placed(Exception error)
    {
        string[] parts = error.Message.Split("data[");
        string message = parts.Length == 1 ? $"samples[:]{Label}: {error.Message}" : parts[0] + string.Concat(
            parts[1..].Select(rest => $"samples[{rest.Insert(rest.IndexOf(']') + 1, Label)}"));
        return Errors.For(Errors.StatusOf(error), message);
    }

    public override void Dispose()
    {
        base.Dispose();
        foreach (Field child in Children.AsSpan())
        {
            child.Dispose();
        }
    }

    private Exception NullRecord() =>
        Errors.For(Status.Type, $"samples[{Samples}]{Label} is null, where a record is due");

    /// <summary>A JSON object or a row of a table is a dictionary.</summary>
    private object? Plain(object value) => Reader.SourceOf(value, 0) switch
    {
        JsonSource => JsonSource.AsField(value),
        { IsTableRow: true } => Tables.EntriesOf(value),
        _ => value is DBNull ? null : value,
    };

    private void Decide(object value)
    {
        Source source = Reader.SourceOf(value, 0);

        // The declared class of a member holds for the subclasses that may come, as it does for the samples.
        bool isDeclared = declared is { Fault: not null, Type.IsAbstract: false } && source.Fault != null;
        Layout? found = (isDeclared ? Layout.Of(declared!) : null) ?? Layout.Of(source);
        if (parent == null || (found is { Nests: true } && !IsInside(found)))
        {
            Nest(found ?? throw Errors.For(
                Status.Type,
                $"samples[{nulls}] is a {value.GetType()}, which has no fields; use Batch.From() for rows"));
            return;
        }
        bool isNumbers = declared?.DeclaredDType != null && !declared.Type!.IsAssignableTo(typeof(ITuple));
        Start(isNumbers ? FieldKind.Numbers : source.HoldsNoNumbers ? FieldKind.List : FieldKind.Containers);
    }

    /// <summary>A member that leads back to a record around it, such as a link to a parent, stays a list.</summary>
    private bool IsInside(Layout other) =>
        other.GetType().Is(typeof(MemberLayout<>)) && parent != null
            && (parent.layout == other || parent.IsInside(other));

    private void Nest(Layout found)
    {
        if (nulls > 0)
        {
            nulls = 0;
            throw NullRecord();
        }
        int depth = 0;
        for (Field? outer = parent; outer != null; outer = outer.parent)
        {
            depth++;
        }
        (Kind, layout) = depth < Deepest ? (FieldKind.Record, found) : throw Errors.For(
            Status.Value, $"the samples are nested more than {Deepest} deep; does one contain itself?");
    }

    private void Start(FieldKind kind)
    {
        (Kind, Objects) = (kind, kind == FieldKind.Numbers ? null : new((int)Math.Min(Expected, Array.MaxLength)));
        for (; nulls > 0; nulls--)
        {
            Objects?.Add(null);
            if (kind != FieldKind.List)
            {
                Add(null);
            }
        }
    }

    private void Settle()
    {
        if (Kind == FieldKind.Unknown && Count == 0)
        {
            Start(declared?.DeclaredDType == null ? FieldKind.List : FieldKind.Numbers);
        }
        if (Kind == FieldKind.List)
        {
            return;
        }
        if (Whole is NativeObject ready and not Tensor)
        {
            (DType, Rank, records) = ready is Batch batch
                ? (batch.DType, batch.Values.Ndim - 1, batch.Count)
                : (((Ragged)ready).DType, ((Ragged)ready).Rank - 1, ((Ragged)ready).Count);
        }
        else if (Whole == null && Uniform is (DType dtype, int rank))
        {
            (DType, Rank) = (dtype, rank);
        }
        else if (!TryMeasure())
        {
            Kind = FieldKind.List;
            return;
        }
        Kind = Rank == 0 ? FieldKind.Scalars : FieldKind.Arrays;
    }

    /// <summary>Gives false if the containers hold text or other things that are no numbers.</summary>
    private bool TryMeasure()
    {
        // Whether a null may stand is for the field's own options to say, later.
        Reader.Aim(CTensor.DType.Float64, nullValue: 0);
        Outline outline;
        try
        {
            Reader.Measurer.Measure(Data, Evenness.Any, infers: false, out outline);
        }
        catch (ArgumentException) when (Objects != null && Reader.Measurer.Refused is { HoldsNumbers: false })
        {
            return false;
        }
        bool isTold = Reader.Measurer.FoundNumbers || Whole != null || declared?.DeclaredDType == null;
        bool hasDType =
            outline.DType != Elements.NoDType && Reader.Measurer is not { FoundNumbers: false, FoundNullNumbers: true };
        DType = declared?.DeclaredDType ?? (hasDType ? outline.DType : null);
        Rank = isTold ? outline.Rank - 1 : declared!.DeclaredRank;
        records =
            Rank >= 0 ? outline.Extents[0] : throw Errors.For(Status.Shape, "a column needs an axis for the samples");
        return true;
    }
}
