namespace CTensor;

/// <summary>What the core's rules make of one field, under one collator's options.</summary>
internal sealed unsafe class FieldPlan
{
    private static readonly Function RequireUnevenDim = new("host.require_uneven_dim");
    private static readonly Function CopyInto = new("Tensor.copy_");

    private readonly DType? dtype;
    private readonly DType? emptyDType;
    private readonly Scalar padValue;
    private readonly Scalar? nullValue;
    private readonly PerAxis? length;
    private readonly PerAxis? maxLength;
    private readonly PerAxis? multipleOf;
    private readonly PerAxis? dim;
    private readonly long[]? itemShape;
    private readonly Side side;
    private readonly Side? truncate;
    private readonly Tensor? target;
    private readonly string? errorIfPadded;

    /// <param name="plan">The core's answer.</param>
    /// <param name="targets">The tensors to fill, which the answer names by their numbers.</param>
    public FieldPlan(Dictionary<string, object?> plan, Tensor[] targets)
    {
        (Name, IsMask, Source) = ((string)plan["name"]!, plan["kind"] is "mask", (int?)(long?)plan["source"]);
        (dtype, emptyDType) = ((DType?)plan["dtype"], (DType?)plan["empty_dtype"]);
        (padValue, nullValue) = (Number(plan["pad_value"]) ?? default, Number(plan["null_value"]));
        (length, maxLength, dim) = (Sizes(plan["length"]), Sizes(plan["max_length"]), Sizes(plan["dim"]));
        multipleOf = plan["multiple_of"] is 1L ? null : Sizes(plan["multiple_of"]);
        itemShape = Packer.SizesOf(Sizes(plan["item_shape"]));
        (side, truncate) = (SideOf(plan["side"]) ?? Side.Right, SideOf(plan["truncate"]));
        target = plan["out"] is string number ? targets[int.Parse(number, provider: null)] : null;
        errorIfPadded = (string?)plan["if_padded"];
        NeedsBatch = (length ?? maxLength ?? multipleOf ?? dim) != null || itemShape != null || target is not null;
    }

    public string Name { get; }

    /// <summary>For an added field, the number of the field whose mask or lengths it is.</summary>
    public int? Source { get; }

    public bool IsMask { get; }

    /// <summary>Whether even rows too must be made as a batch.</summary>
    public bool NeedsBatch { get; set; }

    public static Dialect Dialect { get; } = Dialect.CSharp with { NullOption = "a DataCollator's NullValue()" };

    /// <summary>Gives a tensor, or a batch if the field's rows may have padding.</summary>
    public NativeObject Join(Field field, Reader reader, Fields whole)
    {
        DType? asked = dtype ?? target?.DType ?? field.DType ?? emptyDType;
        if (!NeedsBatch && field.TryTake(asked) is not 0 and var taken)
        {
            return new Tensor(taken, whole);
        }
        reader.Aim(asked, nullValue);
        if (field.Kind == FieldKind.Scalars)
        {
            return new Tensor(target is null ? Dense(field, reader) : Fill(target, field, reader), whole);
        }
        Unsafe.SkipInit(out PaddingRoom room);
        Padding padding =
            Packer.PaddingOf(asked, padValue, length, multipleOf, side, truncate, target, maxLength, dim, &room);
        var batch = new Batch(Packer.Padded(reader, field.Data, &padding, itemShape), whole);
        GC.KeepAlive(target);
        return batch;
    }

    /// <summary>Gives the handle of a tensor or of ragged rows, for packing.</summary>
    public ulong Unpadded(Field field, Reader reader)
    {
        reader.Aim(dtype ?? field.DType ?? emptyDType, nullValue);
        return field.Kind == FieldKind.Scalars ? Dense(field, reader)
            : field.Data is Batch or Ragged ? Ragged.CopyOfRows((NativeObject)field.Data, reader.Target)
            : Packer.Ragged(reader, field.Data, itemShape);
    }

    public void CheckPadding(object joined)
    {
        if (errorIfPadded != null && joined is Batch batch)
        {
            using Tensor mask = batch.Mask(batch.Values.Ndim), isFull = mask.All();
            if (!isFull.Item<bool>())
            {
                throw Errors.For(Status.Value, errorIfPadded);
            }
        }
    }

    /// <summary>Makes an added field from the batch of its source.</summary>
    public Tensor Derive(Batch batch, FieldPlan source, Field field, Fields whole)
    {
        if (source.dim == null && field.Rank > 1)
        {
            Call.To(RequireUnevenDim).With(batch).With(field.Name).Run();
        }
        return new(IsMask ? batch.NewMask(0, dtype ?? DType.Bool) : Packer.Dense(batch.Lengths, dtype), whole);
    }

    private static ulong Dense(Field field, Reader reader) => Packer.Dense(reader, field.Data);

    private static ulong Fill(Tensor target, Field field, Reader reader) =>
        target.Shape is [long places] && places == field.Samples
            ? Call.To(CopyInto).With(target).WithTemporary(Dense(field, reader)).ToHandle()
            : throw Errors.For(
                Status.Shape, $"Out() has shape {Axes.Format(target.Shape)}, but there are {field.Samples} samples");

    private static Scalar? Number(object? value) => value == null ? null : Scalar.From(value);

    private static Side? SideOf(object? name) => name == null ? null : name is "left" ? Side.Left : Side.Right;

    private static PerAxis? Sizes(object? value) =>
        value is object?[] each ? (PerAxis?)Array.ConvertAll(each, size => (long)size!) : (long?)value;
}

/// <summary>The plans of all fields of one kind of samples, and then those of the added fields.</summary>
internal sealed class Plans
{
    private static readonly Function PlanFields = new("host.plan_fields");

    private readonly (string Name, FieldKind Kind, DType? DType, int Rank)[] described;

    public Plans(List<Field> fields, object?[] settings, Tensor[] targets)
    {
        described = [.. fields.Select(Describe)];
        object?[] asked = Array.ConvertAll(described, field => (object?)new object?[]
            { field.Name, field.Kind.ToString().ToLowerInvariant(), field.DType, (long)field.Rank });
        var answer = (object?[])Call.To(PlanFields).WithTree(asked).WithTree(settings).ToTree()!;
        All = Array.ConvertAll(answer, plan => new FieldPlan((Dictionary<string, object?>)plan!, targets));
        Names = Array.ConvertAll(All, plan => plan.Name);
        AddedMask = Array.Find(All, plan => plan.IsMask)?.Name;
        if (Names.GroupBy(name => name).FirstOrDefault(same => same.Count() > 1) is { } repeated)
        {
            throw Errors.For(Status.Value, $"two fields of the samples have the name \"{repeated.Key}\"");
        }
        foreach (int source in All.Select(plan => plan.Source).OfType<int>())
        {
            All[source].NeedsBatch = true;
        }
    }

    public FieldPlan[] All { get; }

    public string[] Names { get; }

    public string? AddedMask { get; }

    public bool Fit(List<Field> fields)
    {
        int same = 0;
        while (fields.Count == described.Length && same < fields.Count && Describe(fields[same]) == described[same])
        {
            same++;
        }
        return same == described.Length && same == fields.Count;
    }

    private static (string, FieldKind, DType?, int) Describe(Field field) =>
        (field.Name, field.Kind, field.DType, field.Rank);
}
