using System.Collections;
using System.Globalization;
using System.Reflection;
using System.Reflection.Emit;

namespace CTensor;

/// <summary>How the records of one type come apart into fields. It is found once for each type.</summary>
internal abstract class Layout
{
    public const DynamicallyAccessedMemberTypes Members =
        DynamicallyAccessedMemberTypes.PublicProperties | DynamicallyAccessedMemberTypes.PublicFields;

    private static readonly object None = new();

    /// <summary>Whether such a record inside another is taken apart too. A date or a URI stays whole.</summary>
    public bool Nests { get; private set; }

    /// <summary>Gives null for a type that has no fields, such as a number, a row or a string.</summary>
    public static Layout? Of(Source source) => (source.Layout ??= Create(source) ?? None) as Layout;

    /// <summary>Adds each part of a record to its field, among the children of <paramref name="parent"/>.</summary>
    public abstract void Add(object record, Field parent);

    /// <summary>Emits the call that adds the value on the stack to the field below it.</summary>
    [DynamicDependency(DynamicallyAccessedMemberTypes.PublicMethods, typeof(Field))]
    [UnconditionalSuppressMessage("Trimming", "IL2060", Justification = "These methods ask for no members of a type.")]
    protected static void EmitAdd(ILGenerator code, Type type)
    {
        (string name, Type[] arguments) = AdderOf(type);
        if (name == nameof(Field.AddValue) && type.IsValueType)
        {
            code.Emit(OpCodes.Box, type);
        }
        MethodInfo method = typeof(Field).GetMethod(name)!;
        code.Emit(OpCodes.Call, arguments is [] ? method : method.MakeGenericMethod(arguments));
    }

    /// <summary>
    /// The code's own arguments begin at 1: a delegate that has a target passes them on where they are.
    /// </summary>
    protected static TDelegate Compile<TDelegate>(Type result, Type[] parameters, Action<ILGenerator> emit)
        where TDelegate : Delegate
    {
        var method = new DynamicMethod(
            "Add", result, [typeof(object), .. parameters], typeof(Layout).Module, skipVisibility: true);
        ILGenerator code = method.GetILGenerator();
        emit(code);
        code.Emit(OpCodes.Ret);
        return method.CreateDelegate<TDelegate>(None);
    }

    /// <summary>The public properties and fields of a type, in the order of their declarations.</summary>
    [UnconditionalSuppressMessage(
        "Trimming", "IL2070",
        Justification = "Collate keeps the members of the samples' type. The manual has the rest.")]
    protected static MemberInfo[] MembersOf(Type type)
    {
        const BindingFlags Public = BindingFlags.Public | BindingFlags.Instance;
        IEnumerable<MemberInfo> properties = (type.IsInterface ? type.GetInterfaces() : []).Prepend(type)
            .SelectMany(PropertiesOf).Where(
                each => each.GetMethod is { IsPublic: true } && each.GetIndexParameters() is []);
        return
        [
            .. properties.Concat(type.GetFields(Public)).DistinctBy(member => member.Name)
                .OrderBy(member => Ancestors(member.DeclaringType)).ThenBy(member => member.MetadataToken),
        ];

        [UnconditionalSuppressMessage("Trimming", "IL2070", Justification = "As above.")]
        static PropertyInfo[] PropertiesOf(Type type) => type.GetProperties(Public);

        static int Ancestors(Type? type) => type == null ? 0 : 1 + Ancestors(type.BaseType);
    }

    /// <summary>The method of <see cref="Field"/> that takes a type, without a box if that can be.</summary>
    private static (string Name, Type[] Arguments) AdderOf(Type type)
    {
        Type? number = Nullable.GetUnderlyingType(type);
        return type switch
        {
            { IsByRefLike: true } => (nameof(Field.AddRow), type.GenericTypeArguments),
            _ when number != null => Elements.Find(number) == null
                ? (nameof(Field.AddValue), [])
                : (nameof(Field.AddNullable), [number]),
            _ when type.IsValueType && Of(Source.For(type)) is { Nests: true } layout
                && layout.GetType().Is(typeof(MemberLayout<>)) => (nameof(Field.AddRecord), [type]),
            _ when Elements.Stored(type) != null => (nameof(Field.AddNumber), [type]),
            _ when type == typeof(decimal) => (nameof(Field.AddDecimal), []),
            _ when Column.RowElement(type) is Type element => type.IsValueType
                ? (nameof(Field.AddStruct), [type, element])
                : (type.IsArray ? nameof(Field.AddArray) : nameof(Field.AddList), [element]),
            _ => (nameof(Field.AddValue), []),
        };
    }

    private static Layout? Create(Source source)
    {
        Type type = source.Type!;
        bool isRegistered = source is FunctionSource { IsLazy: true };
        Type? valueType = type.Implementations(typeof(IEnumerable<>)).Select(face => face.GenericTypeArguments[0])
            .FirstOrDefault(item => item.Is(typeof(KeyValuePair<,>)) && item.GenericTypeArguments[0] == typeof(string))
            ?.GenericTypeArguments[1];
        if (valueType != null || type.IsAssignableTo(typeof(IDictionary)))
        {
            Layout map = Generics.New<Layout>(typeof(MapLayout<>), valueType ?? typeof(object));
            map.Nests = !isRegistered;
            return map;
        }
        bool isTuple = type.IsAssignableTo(typeof(ITuple)) || type.Is(typeof(KeyValuePair<,>));
        bool isOther = source is { Fault: not null, HoldsNumbers: false, IsTableRow: false }
            && !type.IsAssignableTo(typeof(IEnumerable));
        if (!(isTuple || isOther || isRegistered) || MembersOf(type) is [])
        {
            return null;
        }
        Layout layout = Generics.New<Layout>(typeof(MemberLayout<>), type);
        layout.Nests = !isRegistered && (isTuple || type.Namespace?.Split('.')[0] is not ("System" or "Microsoft"));
        return layout;
    }
}

/// <summary>A record, class, struct, tuple or anonymous type. One emitted method reads all its members.</summary>
internal sealed class MemberLayout<T> : Layout
{
    private readonly MemberInfo[] members = MembersOf(typeof(T));
    private (string Name, Source? Declared)[]? declared;
    private Loop? loop;

    /// <summary>
    /// Adds the members of adjacent records to their fields, and counts the records before the first null.
    /// </summary>
    public delegate int Loop(ref T first, int count, Field[] fields);

    /// <summary>Made on first use, since the type of a member may lead back to this one.</summary>
    public Loop AddRun =>
        loop ??= Compile<Loop>(typeof(int), [typeof(T).MakeByRefType(), typeof(int), typeof(Field[])], EmitLoop);

    public Field[] FieldsIn(Field parent) => parent.Children ??= parent.NewChildren(declared ??= Array.ConvertAll(
        members, member => (member.Name, TypeOf(member) is { IsByRefLike: false } type ? Source.For(type) : null)));

    public override void Add(object record, Field parent)
    {
        T typed = record is T own ? own : throw parent.Unlike($"is a {record.GetType()}", $"is a {typeof(T)}");
        AddRun(ref typed, 1, FieldsIn(parent));
    }

    private static Type TypeOf(MemberInfo member)
    {
        Type type = (member as PropertyInfo)?.PropertyType ?? ((FieldInfo)member).FieldType;
        bool isRow = type.Is(typeof(ReadOnlySpan<>)) && Elements.Find(type.GenericTypeArguments[0]) != null;
        return isRow || type is { IsByRefLike: false, IsByRef: false, IsPointer: false, IsFunctionPointer: false }
            ? type
            : throw Errors.For(Status.Type, $"{typeof(T).Name}.{member.Name} is a {type}, which no field can hold");
    }

    // int i = 0; for (; i < count && first[i] is T record; i++) { fields[0].Add(record.A); ... } return i;
    private void EmitLoop(ILGenerator code)
    {
        (LocalBuilder index, LocalBuilder record) = (code.DeclareLocal(typeof(int)), code.DeclareLocal(typeof(T)));
        (Label next, Label end) = (code.DefineLabel(), code.DefineLabel());
        code.MarkLabel(next);
        code.Emit(OpCodes.Ldloc, index);
        code.Emit(OpCodes.Ldarg_2);
        code.Emit(OpCodes.Bge, end);

        code.Emit(OpCodes.Ldarg_1);
        code.Emit(OpCodes.Ldloc, index);
        code.Emit(OpCodes.Conv_I);
        code.Emit(OpCodes.Sizeof, typeof(T));
        code.Emit(OpCodes.Mul);
        code.Emit(OpCodes.Add);
        code.Emit(OpCodes.Ldobj, typeof(T));
        code.Emit(OpCodes.Stloc, record);
        if (!typeof(T).IsValueType)
        {
            code.Emit(OpCodes.Ldloc, record);
            code.Emit(OpCodes.Brfalse, end);
        }
        for (int member = 0; member < members.Length; member++)
        {
            EmitMember(code, member, record);
        }

        code.Emit(OpCodes.Ldloc, index);
        code.Emit(OpCodes.Ldc_I4_1);
        code.Emit(OpCodes.Add);
        code.Emit(OpCodes.Stloc, index);
        code.Emit(OpCodes.Br, next);
        code.MarkLabel(end);
        code.Emit(OpCodes.Ldloc, index);
    }

    private void EmitMember(ILGenerator code, int member, LocalBuilder record)
    {
        code.Emit(OpCodes.Ldarg_3);
        code.Emit(OpCodes.Ldc_I4, member);
        code.Emit(OpCodes.Ldelem_Ref);
        code.Emit(typeof(T).IsValueType ? OpCodes.Ldloca : OpCodes.Ldloc, record);
        if (members[member] is PropertyInfo property)
        {
            code.Emit(typeof(T).IsValueType ? OpCodes.Call : OpCodes.Callvirt, property.GetMethod!);
        }
        else
        {
            code.Emit(OpCodes.Ldfld, (FieldInfo)members[member]);
        }
        EmitAdd(code, TypeOf(members[member]));
    }
}

/// <summary>A dictionary. All samples have the keys of the first, in any order.</summary>
internal sealed class MapLayout<TValue> : Layout
{
    private Action<TValue, Field>? add;

    private Action<TValue, Field> AddValue =>
        add ??= Compile<Action<TValue, Field>>(typeof(void), [typeof(TValue), typeof(Field)], code =>
        {
            code.Emit(OpCodes.Ldarg_2);
            code.Emit(OpCodes.Ldarg_1);
            EmitAdd(code, typeof(TValue));
        });

    public static IEnumerable<KeyValuePair<string, TValue>>? EntriesOf(object map) =>
        map as IEnumerable<KeyValuePair<string, TValue>>
        ?? (map is IDictionary other ? Named(other) as IEnumerable<KeyValuePair<string, TValue>> : null);

    public override void Add(object record, Field parent)
    {
        KeyValuePair<string, TValue>[] entries =
            [.. EntriesOf(record)
                ?? throw parent.Unlike($"is a {record.GetType()}", "is a dictionary of another type")];
        Field[] fields = parent.Children ??=
            parent.NewChildren(Array.ConvertAll(entries, entry => (entry.Key, (Source?)Source.For(typeof(TValue)))));
        for (int i = 0; i < entries.Length; i++)
        {
            (string key, TValue value) = entries[i];
            Field field = i < fields.Length && fields[i].Key == key ? fields[i]
                : parent.Child(key) ?? throw parent.Unlike($"has the key \"{key}\"", "has not");
            AddValue(
                value, field.Samples == parent.Samples ? field : throw parent.Unlike($"repeats the key \"{key}\""));
        }
        if (entries.Length < fields.Length)
        {
            string missing = fields.First(field => field.Samples == parent.Samples).Key;
            throw parent.Unlike($"lacks the key \"{missing}\"", "has it");
        }
    }

    private static IEnumerable<KeyValuePair<string, object?>> Named(IDictionary map)
    {
        foreach (DictionaryEntry entry in map)
        {
            yield return new(Convert.ToString(entry.Key, CultureInfo.InvariantCulture)!, entry.Value);
        }
    }
}
