package org.ctensor.internal.pack;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Remembers something for each class, and keeps no class loader from being unloaded: the entry is
 * held by whichever of the class and this library goes first.
 */
public final class PerClass<T> {
    private final Map<Class<?>, T> ofLongerLived = new ConcurrentHashMap<>();
    private final ClassValue<T> ofOthers;
    private final Function<Class<?>, T> finder;

    public PerClass(Function<Class<?>, T> finder) {
        this.finder = finder;
        ofOthers =
                new ClassValue<>() {
                    @Override
                    protected T computeValue(Class<?> type) {
                        return finder.apply(type);
                    }
                };
    }

    public T get(Class<?> type) {
        T known = ofLongerLived.get(type);
        if (known != null) {
            return known;
        } else if (!outlivesLibrary(type.getClassLoader())) {
            return ofOthers.get(type);
        }
        ofLongerLived.putIfAbsent(type, finder.apply(type));
        return ofLongerLived.get(type);
    }

    private static boolean outlivesLibrary(ClassLoader loader) {
        ClassLoader own = PerClass.class.getClassLoader();
        while (own != loader && own != null) {
            own = own.getParent();
        }
        return own == loader;
    }
}
