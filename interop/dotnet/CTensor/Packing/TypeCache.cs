using System.Collections.Concurrent;

namespace CTensor;

/// <summary>
/// One value for each type, without keeping an assembly from unloading. A weak table alone would keep this one
/// loaded for as long as <c>float[]</c> is.
/// </summary>
internal sealed class TypeCache<TValue>(Func<Type, TValue> create)
    where TValue : class
{
    private readonly ConcurrentDictionary<Type, TValue> lasting = [];
    private readonly ConditionalWeakTable<Type, object> collectible = [];

    public TValue this[Type type] => lasting.TryGetValue(type, out TValue? known) ? known
        : type.IsCollectible ? (TValue)collectible.GetValue(type, create.Invoke)
        : lasting.GetOrAdd(type, create);
}
