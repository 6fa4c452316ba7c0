namespace CTensor;

/// <summary>Makes and inspects generic types at run time, in ways that the trimmer can follow.</summary>
internal static class Generics
{
    private const string Unconstrained = "No type parameter of these definitions asks for members of its argument.";

    [UnconditionalSuppressMessage("Trimming", "IL2055", Justification = Unconstrained)]
    [return: DynamicallyAccessedMembers(DynamicallyAccessedMemberTypes.PublicConstructors)]
    public static Type Close(
        [DynamicallyAccessedMembers(DynamicallyAccessedMemberTypes.PublicConstructors)] Type definition,
        params Type[] arguments) => definition.MakeGenericType(arguments);

    public static T New<T>(
        [DynamicallyAccessedMembers(DynamicallyAccessedMemberTypes.PublicConstructors)] Type definition,
        params Type[] arguments) => (T)Activator.CreateInstance(Close(definition, arguments))!;

    public static int SizeOf(Type type) => New<StrongBox<int>>(typeof(Size<>), type).Value;

    public static bool Is(this Type type, Type definition) =>
        type.IsGenericType && type.GetGenericTypeDefinition() == definition;

    /// <summary>The forms of a generic interface that a type has, or is.</summary>
    [UnconditionalSuppressMessage(
        "Trimming", "IL2070", Justification = "The trimmer keeps the implementations of an interface that is named.")]
    public static Type[] Implementations(this Type type, Type definition) =>
        [.. type.GetInterfaces().Append(type).Where(face => face.Is(definition))];

    /// <summary>Finds the type or one of its bases by its full name, so that its library need not be loaded.</summary>
    public static bool Extends(this Type? type, string name) => type != null
        && ((type.IsGenericType ? type.GetGenericTypeDefinition() : type).FullName == name || type.BaseType.Extends(name));

    private sealed class Size<T>() : StrongBox<int>(Unsafe.SizeOf<T>());
}
