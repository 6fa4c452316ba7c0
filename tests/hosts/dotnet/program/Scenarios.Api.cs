using System.Reflection;

internal static partial class Scenarios
{
    /// <summary>Prints one line for each public type and member, with all that a caller can depend on.</summary>
    public static int PublicApi()
    {
        const BindingFlags Declared =
            BindingFlags.Public | BindingFlags.Static | BindingFlags.Instance | BindingFlags.DeclaredOnly;
        var lines = new SortedSet<string>(StringComparer.Ordinal);
        foreach (Type type in typeof(Tensor).Assembly.GetExportedTypes())
        {
            lines.Add($"{type.FullName} : {Name(type.BaseType!)}");
            foreach (MemberInfo member in type.GetMembers(Declared).Where(CanBeCalled))
            {
                if (member is MethodBase method)
                {
                    string result = method is MethodInfo { ReturnType: Type returned } ? $" -> {Name(returned)}" : "";
                    string parameters = string.Join(", ", method.GetParameters().Select(Declaration));
                    lines.Add($"{type.Name}.{method.Name}({parameters}){result}{(method.IsStatic ? " static" : "")}");
                }
                else if (member is FieldInfo { IsLiteral: true } constant)
                {
                    lines.Add($"{type.Name}.{constant.Name} = {constant.GetRawConstantValue()}");
                }
            }
        }
        Console.WriteLine(string.Join('\n', lines));
        return 0;
    }

    private static bool CanBeCalled(MemberInfo member) => !member.IsDefined(typeof(ObsoleteAttribute));

    private static string Declaration(ParameterInfo parameter)
    {
        string spread = parameter.IsDefined(typeof(ParamArrayAttribute)) ? "params " : "";
        object value = (parameter.HasDefaultValue ? parameter.DefaultValue : null) ?? "default";
        string optional = parameter.IsOptional ? FormattableString.Invariant($" = {value}") : "";
        return $"{spread}{Name(parameter.ParameterType)} {parameter.Name}{optional}";
    }

    private static string Name(Type type)
    {
        string arguments = string.Join(", ", type.GenericTypeArguments.Select(Name));
        return Nullable.GetUnderlyingType(type) != null ? $"{arguments}?"
            : type.IsGenericType ? $"{type.Name.Split('`')[0]}<{arguments}>"
            : type.Name;
    }
}
