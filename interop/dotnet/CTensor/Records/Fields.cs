using System.Buffers;
using System.Data;

namespace CTensor;

/// <summary>
/// Samples that are joined field by field: a tensor for each field of numbers, and a list for any other. The
/// tensors are disposed with it, unless they are kept or persist.
/// </summary>
/// <example><code>
/// using Fields steps = Fields.From(replay);
/// Tensor states = steps["State"];
/// </code></example>
public sealed unsafe partial class Fields : NativeObject
{
    private static readonly DataCollator Plain = new();
    private static readonly Function Choose = new("Tensor.__getitem__");
    private static readonly Function ChoosePadded = new("Batch.__getitem__");
    private static readonly Function ChooseRagged = new("Ragged.__getitem__");
    private static readonly Function Replace = new("Batch.with_values");
    private static readonly Function Copy = new("tensor");

    private readonly string[] names;
    private readonly bool isPacked;

    // A Tensor, a Batch or a Ragged for each field, or null for a list. Then the batch over each tensor of even rows.
    private readonly NativeObject?[] parts;
    private IReadOnlyList<object?>?[]? lists;

    internal Fields(string[] names, long count, bool isPacked = false)
        : base(OnlyParts)
    {
        (this.names, Count, this.isPacked) = (names, count, isPacked);
        parts = new NativeObject?[2 * names.Length];
    }

    /// <summary>The names of the fields, in their order. A field of a nested record is <c>"Outer.Inner"</c>.</summary>
    public IReadOnlyList<string> Names => Array.AsReadOnly(names);

    /// <summary>The number of samples.</summary>
    public long Count { get; private set; }

    /// <summary>The name of a mask that a collator added, if there is one.</summary>
    internal string? AddedMask { get; init; }

    private protected override Span<NativeObject?> Parts => parts;

    /// <summary>The tensor of a field, with the samples on axis 0, and padded if their rows are uneven.</summary>
    /// <exception cref="KeyNotFoundException">There is no such field.</exception>
    public Tensor this[string name] => TensorAt(IndexOf(name));

    /// <summary>
    /// Joins samples field by field. Rows are padded to the longest, by the convention for the field's name. A
    /// <see cref="DataCollator"/> has the options.
    /// </summary>
    /// <param name="samples">
    /// Records, classes, structs, anonymous types, tuples or dictionaries, whose public properties, fields or entries
    /// are read once. A dictionary that is passed whole holds a column for each field.
    /// </param>
    /// <exception cref="ArgumentException">A sample lacks a field, or has a null or a misfit in it.</exception>
    public static Fields From<[DynamicallyAccessedMembers(Layout.Members)] T>(IEnumerable<T> samples) =>
        Plain.Collate(samples);

    /// <inheritdoc cref="DataCollator.Collate(DataTable)"/>
    public static Fields From(DataTable table) => Plain.Collate(table);

    /// <summary>The rows of a field, with their lengths and their mask. Its values are the field's tensor.</summary>
    public Batch Batch(string name) => BatchAt(IndexOf(name));

    /// <summary>The rows of a field that was loaded without padding.</summary>
    public Ragged Ragged(string name) => parts[IndexOf(name)] as Ragged ?? throw NotThat(IndexOf(name), "ragged rows");

    /// <summary>The objects of a field that holds no numbers, such as text or dates.</summary>
    public IReadOnlyList<object?> List(string name) => lists?[IndexOf(name)] ?? throw NotThat(IndexOf(name), "a list");

    /// <summary>
    /// Lends a field's elements with their shape, as a model's runtime takes them, until the result is disposed. They
    /// are the field's own memory if that is contiguous, writable and of this type, and else a copy that is cast.
    /// </summary>
    /// <exception cref="OverflowException">An element is outside the range of that integer type.</exception>
    /// <example><code>using var ids = fields.Borrow&lt;long&gt;("InputIds");</code></example>
    public BorrowedField<T> Borrow<T>(string name)
        where T : unmanaged
    {
        Tensor tensor = this[name];
        using Tensor? copy = tensor.DType == Elements.Of<T>() && tensor is { IsContiguous: true, IsReadOnly: false }
            ? null
            : Call.To(Copy).With(tensor).With(Elements.Of<T>()).ToTensor();
        return new((copy ?? tensor).Borrow<T>(), tensor.Shape);
    }

    /// <summary>The samples that a range, an array or a tensor of sample numbers, or a mask chooses.</summary>
    public Fields Select(TensorIndex rows)
    {
        _ = Handle;
        if (isPacked)
        {
            throw Errors.For(Status.Value, "packed samples share rows; choose them before they are packed");
        }
        long[] numbers = NumbersOf(rows);
        var chosen = new Fields(names, numbers.Length) { AddedMask = AddedMask };
        try
        {
            for (int i = 0; i < names.Length; i++)
            {
                IReadOnlyList<object?>? list = lists?[i];
                chosen.Set(i, parts[i] switch
                {
                    Tensor tensor => new Tensor(Call.To(Choose).With(tensor).WithIndex(rows).ToHandle(), chosen),
                    Batch batch => new Batch(Call.To(ChoosePadded).With(batch).WithIndex(rows).ToHandle(), chosen),
                    Ragged ragged => new Ragged(Call.To(ChooseRagged).With(ragged).WithIndex(rows).ToHandle(), chosen),
                    _ => Array.AsReadOnly(Array.ConvertAll(numbers, number => list![(int)number])),
                });
            }
            return chosen;
        }
        catch
        {
            chosen.Dispose();
            throw;
        }
    }

    /// <summary>The name, the dtype and the shape of each field.</summary>
    public override string ToString() => IsDisposed ? "Fields(disposed)"
        : $"Fields({string.Join(", ", names.Select((name, i) => $"{name}: {SummaryAt(i)}"))})";

    /// <summary>Takes a part that was made with this as its whole, or a list.</summary>
    internal void Set(int index, object value)
    {
        if (value is NativeObject part)
        {
            parts[index] = part;
        }
        else
        {
            (lists ??= new IReadOnlyList<object?>?[names.Length])[index] = (IReadOnlyList<object?>)value;
        }
    }

    internal KeyValuePair<string, object?>[] Columns()
    {
        _ = Handle;
        return [.. names.Select((name, i) => KeyValuePair.Create(name, parts[i] ?? (object?)lists![i]))];
    }

    /// <summary>Even rows are only a tensor until their batch is asked for.</summary>
    internal Batch BatchAt(int index)
    {
        ref NativeObject? over = ref parts[names.Length + index];
        if ((parts[index] as Batch ?? Volatile.Read(ref over)) is Batch known)
        {
            return known;
        }
        Tensor tensor = parts[index] is Tensor { Ndim: > 1 } rows ? rows : throw NotThat(index, "padded rows");
        using Batch copy = CTensor.Batch.From(tensor);
        var shared = new Batch(Call.To(Replace).With(copy).With(tensor).ToHandle(), this);
        if (Interlocked.CompareExchange(ref over, shared, null) != null || IsDisposed)
        {
            shared.Dispose();
        }
        return (Batch)over!;
    }

    private int IndexOf(string name)
    {
        _ = Handle;
        return Array.IndexOf(names, name) is >= 0 and int index ? index
            : throw new KeyNotFoundException(
                $"there is no field \"{name}\"; the fields are {string.Join(", ", names)}");
    }

    private Tensor TensorAt(int index) =>
        parts[index] as Tensor ?? (parts[index] as Batch)?.Values ?? throw NotThat(index, "a tensor");

    /// <summary>The numbers of the chosen samples. Only lists need them; else only their count is right.</summary>
    private long[] NumbersOf(TensorIndex rows)
    {
        using var scope = Scope.Open();
        Tensor chosen = Tensor.Zeros([], DType.Bool).Expand(Count)[rows];
        if (chosen.Ndim != 1)
        {
            throw Errors.For(Status.Type, "Select takes a range, or sample numbers or a mask with one axis");
        }
        if (lists == null || chosen.Numel == 0)
        {
            return new long[chosen.Numel];
        }
        return rows.Data is object given && Tensor.From(given) is { DType: not (DType.Bool or DType.UInt8) } numbers
            ? Array.ConvertAll(numbers.ToArray<long[]>(), number => number < 0 ? number + Count : number)
            : Tensor.Arange(Count)[rows].ToArray<long[]>();
    }

    private string SummaryAt(int index) => parts[index] switch
    {
        null => "list",
        Ragged ragged => $"{ragged.DType} ragged",
        _ => TensorAt(index).Summary,
    };

    private Exception NotThat(int index, string wanted)
    {
        string name = names[index];
        string holds = parts[index] switch
        {
            null => $"holds no numbers; use List(\"{name}\")",
            CTensor.Ragged => $"has no padding; use Ragged(\"{name}\"), or pad these fields with a DataCollator",
            CTensor.Batch => $"is padded; use Batch(\"{name}\")",
            _ => $"is a tensor of shape {Axes.Format(TensorAt(index).Shape)}; use [\"{name}\"]",
        };
        return Errors.For(Status.Type, $"the field {name} is not {wanted}: it {holds}");
    }
}

/// <summary>
/// The elements of a field in row-major order, and their shape. They are valid until this is disposed.
/// </summary>
/// <typeparam name="T">The type of the elements.</typeparam>
public sealed class BorrowedField<T> : IMemoryOwner<T>
{
    private readonly IMemoryOwner<T> owner;

    internal BorrowedField(IMemoryOwner<T> owner, long[] shape) => (this.owner, Shape) = (owner, shape);

    /// <summary>The elements.</summary>
    public Memory<T> Memory => owner.Memory;

    /// <summary>The size of each axis.</summary>
    public long[] Shape { get; }

    /// <summary>Ends the loan.</summary>
    public void Dispose() => owner.Dispose();
}
