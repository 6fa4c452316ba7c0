using System.Buffers;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.Numerics;
using System.Reflection;

namespace CTensor;

/// <summary>
/// Which types are data, and how each is read. The first row that claims a type reads it, and the manual's list of
/// sources has the same order. A table never changes: registering a source replaces it.
/// </summary>
internal sealed class SourceTable
{
    private const string NamedFields = "which has named fields; join such data with Fields.From()";

    private static readonly object Registering = new();

    private static readonly string[] ShapeProperties =
        ["Rank", "Ndim", "Shape", "Dims", "Dimensions", "Lengths", "Strides", "ColumnCount"];

    /// <summary>No collection in these has a shape.</summary>
    private static readonly string[] FlatNamespaces =
        ["System.Collections", "System.Linq", "System.Buffers", "Microsoft.FSharp"];

    /// <summary>These hold their items. Any other collection may compute them, as a wrapper of an IList may.</summary>
    private static readonly Type[] Stores =
    [
        typeof(List<>),
        typeof(ArraySegment<>),
        typeof(Memory<>),
        typeof(ReadOnlyMemory<>),
        typeof(ReadOnlySequence<>),
        typeof(Queue<>),
        typeof(Stack<>),
        typeof(LinkedList<>),
        typeof(SortedSet<>),
        typeof(ObservableCollection<>),
        typeof(ImmutableArray<>),
        typeof(ImmutableList<>),
        typeof(Dictionary<,>.ValueCollection),
        typeof(ArrayList),
    ];

    /// <summary>No registered source comes before these.</summary>
    private static readonly Row[] Fixed =
    [
        new(type => type == typeof(Tensor), _ => new TensorSource()),
        new(type => type == typeof(PinnedBlock), _ => new PinnedBlockSource()),
        new(type => type.IsAssignableTo(typeof(IStandIn)), _ => new StandInSource()),
        new(type => Elements.Stored(type) != null, type => Contiguous(type, typeof(BoxedAccess<>))),
        new(type => WideNumbers.DTypeOf(type) != null, _ => new WideNumberSource()),
        new(type => type.IsArray && ItemType(type) != null, ArraySource, IsSequence: true),
    ];

    private static readonly Row[] Known =
    [
        new(type => type == typeof(DBNull), _ => new FunctionSource(_ => null)),
        new(type => type == typeof(Scalar), _ => new FunctionSource(number => ((Scalar)number).Box())),
        new(type => type == typeof(BitArray), _ => new BitArraySource()),
        new(type => type.IsAssignableTo(typeof(ITuple)), _ => new FunctionSource(tuple => ItemsOf((ITuple)tuple))),
        new(type => type.Namespace is "System.Text.Json" or "System.Text.Json.Nodes", _ => new JsonSource()),
        new(type => type.Extends("Newtonsoft.Json.Linq.JValue"), ValueSource),
        new(type => type.Extends("Newtonsoft.Json.Linq.JArray"), _ => new EnumerableSource<object>()),
        new(type => type.Extends("Newtonsoft.Json.Linq.JToken"), _ => Refuse(JsonSource.ObjectFault)),
        new(type => type.Extends("Microsoft.FSharp.Core.FSharpOption`1"), ValueSource),
        new(type => type.IsAssignableTo(typeof(NativeObject)),
            _ => Refuse("not a tensor; pass one of its parts", holdsNumbers: true)),
        new(type => type == typeof(Complex),
            _ => Refuse("which no dtype holds; pass its Real and Imaginary", holdsNumbers: true)),
        new(IsTable, _ => Refuse(NamedFields)),
        new(IsTableRow, _ => new() { Fault = NamedFields, IsTableRow = true }),
        new(StatesShape, type => Refuse($"which has a shape of its own; {HowToAdd(type)}", holdsNumbers: true)),
        new(MayHaveLostShape,
            type => Refuse($"whose shape the trimmer may have removed; {HowToAdd(type)}", holdsNumbers: true)),
        new(HasNoOrder, _ => Refuse("which has no order; copy it to a list, or sort it")),
        new(type => ItemType(type) != null, SequenceSource, IsSequence: true),
        new(type => type == typeof(string), _ => Refuse("not a number or a sequence of numbers")),
        new(_ => true, type => Refuse($"not a number or a sequence of numbers; {HowToAdd(type)}")),
    ];

    private static volatile SourceTable current = new([]);

    private readonly Row[] registered;
    private readonly TypeCache<Source> sources;

    private SourceTable(Row[] registered) => (this.registered, sources) = (registered, new(Create));

    public static SourceTable Current => current;

    public Source this[Type type] => sources[type];

    public static void Register(Type type, Func<object, object?> read)
    {
        type = Nullable.GetUnderlyingType(type) ?? type;
        if (type == typeof(object) || Array.Exists(Fixed, row => row.Claims(type)))
        {
            throw Errors.For(Status.Type, $"{type} is read as it is, and can have no other source");
        }
        var added = new Row(type.IsAssignableFrom, _ => new FunctionSource(read) { IsLazy = true });
        lock (Registering)
        {
            current = new([added, .. current.registered]);
        }
    }

    /// <summary>Whether a type is another library's array, whose enumeration may leave its shape out.</summary>
    private static bool StatesShape(Type type) => ShapeProperties.Any(name => PropertyOf(type, name) != null)
        && (ItemType(type) != null || PropertyOf(type, "Item")?.GetIndexParameters() is [_, ..]);

    /// <summary>In a trimmed program, such an array looks like any other collection of numbers.</summary>
    private static bool MayHaveLostShape(Type type) => PropertyOf(typeof(TrimmerWitness), "Rank") == null
        && ItemType(type) is Type item && (item == typeof(object) || Elements.Stored(item) != null)
        && !type.Name.StartsWith('<') && type.Namespace != "System"
        && !FlatNamespaces.Any(name => type.Namespace?.StartsWith(name, StringComparison.Ordinal) == true);

    /// <summary>The type of a container's items; null for all else. Text is not a container of numbers.</summary>
    public static Type? ItemType(Type type)
    {
        Type? item = type.IsArray ? type.GetElementType()
            : IsMemory(type) || type.Is(typeof(ReadOnlySequence<>)) ? type.GenericTypeArguments[0]
            : type == typeof(string) || !type.IsAssignableTo(typeof(IEnumerable)) ? null
            : type.Implementations(typeof(IEnumerable<>)) is [Type only] ? only.GenericTypeArguments[0]
            : typeof(object);
        return item is { IsPointer: false, IsFunctionPointer: false, IsByRefLike: false } ? item : null;
    }

    /// <summary>The plain number that an item such as <c>float?</c> becomes, and its conversion.</summary>
    public static (Type? Element, Type? Conversion) ConversionOf(Type item) =>
        item == typeof(decimal) ? (typeof(double), typeof(DecimalConversion))
        : WideNumbers.DTypeOf(item) != null ? (typeof(long), Generics.Close(typeof(IntegerConversion<>), item))
        : Nullable.GetUnderlyingType(item) is Type number && Elements.Find(number) != null
            ? (number, Generics.Close(typeof(NullConversion<>), number))
        : (null, null);

    private static Source ArraySource(Type type)
    {
        Type item = type.GetElementType()!;
        return type.IsSZArray ? SideBySide(item, typeof(ArrayAccess<>)) ?? Enumerated(item, isStored: true)
            : IsPlain(item) ? new GridSource()
            : new BoxingGridSource();
    }

    private static Source SequenceSource(Type type)
    {
        Type item = ItemType(type)!;
        Source? direct = type.Is(typeof(List<>)) ? SideBySide(item, typeof(ListAccess<>))
            : type.Is(typeof(ImmutableArray<>)) ? SideBySide(item, typeof(ImmutableAccess<>))
            : type.Is(typeof(ArraySegment<>)) || IsMemory(type) ? SideBySide(item, typeof(MemoryAccess<>))
            : null;
        return direct ?? Enumerated(item, Stores.Contains(type.IsGenericType ? type.GetGenericTypeDefinition() : type));
    }

    /// <summary>
    /// Rows that are structs, such as Memory, are copied as if they were computed: that saves their boxes.
    /// </summary>
    private static Source Enumerated(Type item, bool isStored)
    {
        var source = Generics.New<IndirectSource>(typeof(EnumerableSource<>), item);
        source.IsLazy = !isStored || (item.IsValueType && Column.RowElement(item) != null);
        return source;
    }

    /// <summary>Reads items that lie side by side, if that needs no boxes.</summary>
    private static Source? SideBySide(
        Type item, [DynamicallyAccessedMembers(DynamicallyAccessedMemberTypes.PublicConstructors)] Type access)
    {
        if (IsPlain(item))
        {
            return Contiguous(item, access);
        }
        (Type? element, Type? conversion) = ConversionOf(item);
        return element == null ? null : Generics.New<Source>(
            typeof(ConvertingSource<,,,>), item, element, Generics.Close(access, item), conversion!);
    }

    private static Source Contiguous(
        Type item, [DynamicallyAccessedMembers(DynamicallyAccessedMemberTypes.PublicConstructors)] Type access) =>
        Generics.New<Source>(typeof(ContiguousSource<,>), item, Generics.Close(access, item));

    private static Source ValueSource(Type type) => PropertyOf(type, "Value") is PropertyInfo value
        ? new FunctionSource(value.GetValue)
        : Refuse($"whose Value was trimmed away; {HowToAdd(type)}");

    private static Source Refuse(string fault, bool holdsNumbers = false) =>
        new() { Fault = fault, HoldsNumbers = holdsNumbers };

    private static string HowToAdd(Type type) => "say how to read it with "
        + $"Tensor.RegisterSource<{type.Name.Split('`')[0]}{(type.IsGenericType ? "<...>" : "")}>()";

    private static object?[] ItemsOf(ITuple tuple) => [.. Enumerable.Range(0, tuple.Length).Select(i => tuple[i])];

    /// <summary>
    /// Whether an item is numbers or a reference. An ImmutableArray is only a reference to its array.
    /// </summary>
    private static bool IsPlain(Type item) =>
        !item.IsValueType || Elements.Stored(item) != null || item.Is(typeof(ImmutableArray<>));

    private static bool IsMemory(Type type) => type.Is(typeof(Memory<>)) || type.Is(typeof(ReadOnlyMemory<>));

    private static bool IsTable(Type type) => type.IsAssignableTo(typeof(IDictionary))
        || ItemType(type)?.Is(typeof(KeyValuePair<,>)) == true
        || type.Extends("System.Data.DataTable") || type.Extends("System.Data.DataView");

    private static bool IsTableRow(Type type) => type.Extends("System.Data.DataRow")
        || type.Extends("System.Data.DataRowView") || type.Implements("System.Data.IDataRecord");

    private static bool HasNoOrder(Type type) =>
        type.Is(typeof(ConcurrentBag<>)) || type.Is(typeof(PriorityQueue<,>.UnorderedItemsCollection)) || (
            (type.Implementations(typeof(ISet<>)) is not [] || type.Implementations(typeof(IReadOnlySet<>)) is not [])
            && !type.Is(typeof(SortedSet<>)) && !type.Is(typeof(ImmutableSortedSet<>)));

    [UnconditionalSuppressMessage("Trimming", "IL2070", Justification = "Each caller does without one that is gone.")]
    private static PropertyInfo? PropertyOf(Type type, string name) => Array.Find(
        type.GetProperties(BindingFlags.Public | BindingFlags.Instance),
        property => property.Name.Equals(name, StringComparison.OrdinalIgnoreCase));

    private Row RowFor(Type type) => Fixed.Concat(registered).Concat(Known).First(row => row.Claims(type));

    private Source Create(Type type)
    {
        if (Nullable.GetUnderlyingType(type) is Type boxed)
        {
            return this[boxed];
        }
        Source source = RowFor(type).Make(type);
        (source.Type, source.IsCollectible) = (type, type.IsCollectible);
        Type inner = type;
        while (source.DeclaredRank <= Axes.Limit && RowFor(inner).IsSequence)
        {
            source.DeclaredRank += inner.IsArray ? inner.GetArrayRank() : 1;
            Type item = ItemType(inner)!;
            inner = Nullable.GetUnderlyingType(item) ?? item;
        }
        source.DeclaredRank += inner == typeof(BitArray) ? 1 : Elements.AxesOf(inner).Length;
        DType? exact = inner == typeof(BitArray) ? DType.Bool : Elements.Stored(inner);
        (source.DeclaredDType, source.HasExactDType) = (exact ?? WideNumbers.DTypeOf(inner), exact != null);
        Source? innermost =
            inner == type ? source : inner.IsSealed && source.DeclaredRank <= Axes.Limit ? this[inner] : null;
        source.HoldsNoNumbers = innermost is { Fault: not null, HoldsNumbers: false };
        return source;
    }

    /// <summary>Nothing reads its property, so the trimmer removes that.</summary>
    private sealed class TrimmerWitness
    {
        public int Rank { get; }
    }

    /// <param name="Claims">Whether a type is this row's.</param>
    /// <param name="Make">Gives the source of such a type.</param>
    /// <param name="IsSequence">Whether such a type is read as the items that it declares.</param>
    private sealed record Row(Func<Type, bool> Claims, Func<Type, Source> Make, bool IsSequence = false);
}
