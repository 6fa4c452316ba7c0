using System.Collections;
using System.Data;

namespace CTensor;

/// <summary>
/// Joins samples into <see cref="Fields"/>, with the options of <c>Batch.From</c> for all fields or for one. Each
/// method gives a new collator and leaves this one as it is, so threads may share it. Keep it: it remembers what it
/// has learnt about the samples' fields.
/// </summary>
/// <example><code>
/// DataCollator collator = new DataCollator().PadValue(2).MaskOf("AttentionMask", "InputIds");
/// using Fields batch = collator.Collate(samples);
/// </code></example>
public sealed partial class DataCollator
{
    private const int MostPlans = 16;

    private static readonly Function PackFields = new("host.pack_fields");

    // Each is an option's name in Python, a field or null, and a value.
    private readonly object?[] settings;
    private readonly Tensor[] targets;
    private readonly Packing? packing;
    private readonly bool mayAskForIntegers;
    private Plans[] known = [];

    /// <summary>A collator that pads each field to its longest row, by the convention for the field's name.</summary>
    public DataCollator()
        : this([], [], null)
    {
    }

    private DataCollator(object?[] settings, Tensor[] targets, Packing? packing)
    {
        (this.settings, this.targets, this.packing) = (settings, targets, packing);
        mayAskForIntegers = targets is not []
            || Array.Exists(
                settings, setting => setting is object?[] and [_, _, DType dtype] && WideNumbers.IsInteger(dtype));
    }

    /// <summary>Joins samples field by field.</summary>
    /// <inheritdoc cref="Fields.From{T}(IEnumerable{T})" path="/param|/exception"/>
    public Fields Collate<[DynamicallyAccessedMembers(Layout.Members)] T>(IEnumerable<T> samples)
    {
        ArgumentNullException.ThrowIfNull(samples);
        if (typeof(T).IsValueType && samples is IDictionary columns)
        {
            return CollateColumns([.. MapLayout<object?>.EntriesOf(columns)!]);
        }
        using Reader reader = Begin();
        bool isCounted = samples.TryGetNonEnumeratedCount(out int count);
        reader.Copier.Enter(isCounted);
        using var root = new Field(reader, count);
        root.AddSamples(samples, samples as T[] ?? (samples is List<T> list && ListAccess<T>.Matches(list)
            ? CollectionsMarshal.AsSpan(list) : default(ReadOnlySpan<T>)));
        return Join(reader, root);
    }

    /// <summary>Joins the rows of a table. Each column is a field.</summary>
    public Fields Collate(DataTable table)
    {
        ArgumentNullException.ThrowIfNull(table);
        using Reader reader = Begin();
        using var root = new Field(reader, table.Rows.Count);
        Tables.Read(table, root);
        return Join(reader, root);
    }

    /// <summary>Pads the rows of fields anew, such as those that were chosen from a mapped file.</summary>
    public Fields Collate(Fields fields)
    {
        ArgumentNullException.ThrowIfNull(fields);
        return CollateColumns(fields.Columns());
    }

    private Fields CollateColumns(KeyValuePair<string, object?>[] columns)
    {
        using Reader reader = Begin();
        using var root = new Field(reader, 0);
        root.Children = root.NewChildren(Array.ConvertAll(columns, column => (column.Key, (Source?)null)));
        foreach ((Field field, object? column) in root.Children.Zip(columns.Select(column => column.Value)))
        {
            field.SetColumn(column);
        }
        return Join(reader, root);
    }

    /// <summary>Until each field has its dtype, decimals keep their digits if any field may become integers.</summary>
    private Reader Begin() => Reader.Begin(mayAskForIntegers ? CTensor.DType.Int64 : null, null, FieldPlan.Dialect);

    private Fields Join(Reader reader, Field root)
    {
        var leaves = new List<Field>(root.Children?.Length ?? 0);
        if (root.Children != null)
        {
            root.CollectLeaves(leaves);
        }
        long count = CountOf(leaves, root);
        Plans plans = PlansFor(leaves);
        if (packing != null)
        {
            return Pack(reader, leaves, plans, count);
        }
        var result = new Fields(plans.Names, count) { AddedMask = plans.AddedMask };
        Field? current = null;
        try
        {
            for (int i = 0; i < plans.All.Length; i++)
            {
                FieldPlan plan = plans.All[i];
                if (plan.Source is int source)
                {
                    result.Set(i, plan.Derive(result.BatchAt(source), plans.All[source], leaves[source], result));
                    continue;
                }
                current = leaves[i];
                object joined =
                    current.Kind == FieldKind.List ? current.Objects!.AsReadOnly() : plan.Join(current, reader, result);
                result.Set(i, joined);
                current = null;
                plan.CheckPadding(joined);
            }
            return result;
        }
        catch (Exception error)
        {
            result.Dispose();
            if (current == null || Errors.StatusOf(error) is Status.Ok or Status.Closed)
            {
                throw;
            }
            throw current.Placed(error);
        }
    }

    private Fields Pack(Reader reader, List<Field> leaves, Plans plans, long count)
    {
        using var scope = Scope.Open();
        Dictionary<string, object?> columns = [];
        for (int i = 0; i < leaves.Count; i++)
        {
            Field field = leaves[i];
            try
            {
                if (field.Kind != FieldKind.List)
                {
                    ulong handle = plans.All[i].Unpadded(field, reader);
                    columns[field.Name] = field.Kind == FieldKind.Scalars ? new Tensor(handle) : new Ragged(handle);
                }
            }
            catch (Exception error) when (Errors.StatusOf(error) is not (Status.Ok or Status.Closed))
            {
                throw field.Placed(error);
            }
        }
        var packed = (Dictionary<string, object?>)Call.To(PackFields).WithTree(columns).WithTree(settings)
            .With(packing!.Length).With(packing.Causal).With(packing.SquareMask).ToTree()!;
        Field[] lists = [.. leaves.Where(field => field.Kind == FieldKind.List)];
        var result = new Fields([.. packed.Keys, .. lists.Select(field => field.Name)], count, isPacked: true);
        int next = 0;
        foreach (object? tensor in packed.Values)
        {
            result.Set(next++, new Tensor(((RawHandle)tensor!).Number, result));
        }
        Array.ForEach(lists, field => result.Set(next++, field.Objects!.AsReadOnly()));
        return scope.Keep(result);
    }

    private static long CountOf(List<Field> leaves, Field root)
    {
        long count = leaves is [] ? 0 : leaves[0].Samples;
        foreach (Field field in leaves)
        {
            if (field.Samples != count)
            {
                throw Errors.For(
                    Status.Value,
                    $"samples.{field.Name} has {field.Samples} rows, but samples.{leaves[0].Name} has {count}");
            }
        }
        return count > 0 ? count : throw Errors.For(
            Status.Value,
            root.Samples == 0 ? "Fields need at least one sample" : "the samples are null, or have no fields");
    }

    private Plans PlansFor(List<Field> leaves)
    {
        Plans[] recent = Volatile.Read(ref known);
        foreach (Plans plans in recent)
        {
            if (plans.Fit(leaves))
            {
                return plans;
            }
        }
        var made = new Plans(leaves, settings, targets);
        Volatile.Write(ref known, [made, .. recent.Take(MostPlans - 1)]);
        return made;
    }

    private sealed record Packing(long Length, bool Causal, bool SquareMask);
}
