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
    public static Type[] Implementations(this Type type, Type definition) =>
        [.. Faces(type).Where(face => face.Is(definition))];

    /// <summary>As <see cref="Extends"/>, for an interface.</summary>
    public static bool Implements(this Type type, string name) => Faces(type).Any(face => face.FullName == name);

    /// <summary>Finds the type or one of its bases by its full name, so that its library need not be loaded.</summary>
    public static bool Extends(this Type? type, string name) => type != null
        && ((type.IsGenericType ? type.GetGenericTypeDefinition() : type).FullName == name
            || type.BaseType.Extends(name));

    [UnconditionalSuppressMessage(
        "Trimming", "IL2070", Justification = "The trimmer keeps the implementations of an interface that is named.")]
    private static IEnumerable<Type> Faces(Type type) => type.GetInterfaces().Append(type);

    private sealed class Size<T>() : StrongBox<int>(Unsafe.SizeOf<T>());
}
