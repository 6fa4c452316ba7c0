package org.ctensor.internal.ffi;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.HashMap;
import java.util.Map;

/** Uses types that this library cannot be compiled against, such as Scala's, by their names. */
public final class Reflection {
    /** Its values hold no class of this library, which they would keep from being unloaded. */
    private static final ClassValue<Map<String, Class<?>>> SUPERTYPES =
            new ClassValue<>() {
                @Override
                protected Map<String, Class<?>> computeValue(Class<?> type) {
                    Map<String, Class<?>> found = new HashMap<>(Map.of(type.getName(), type));
                    for (Class<?> implemented : type.getInterfaces()) {
                        found.putAll(get(implemented));
                    }
                    if (type.getSuperclass() != null) {
                        found.putAll(get(type.getSuperclass()));
                    }
                    return found;
                }
            };

    private Reflection() {}

    public static boolean is(Class<?> target, String type) {
        return SUPERTYPES.get(target).containsKey(type);
    }

    /** Finds a method with no parameters, in a public type that the target {@link #is}. */
    public static Method method(Class<?> target, String type, String name) {
        try {
            return SUPERTYPES.get(target).get(type).getMethod(name);
        } catch (NoSuchMethodException missing) {
            throw new IllegalArgumentException(type + " has no " + name + "()", missing);
        }
    }

    public static Object get(Object target, String type, String name) {
        return call(method(target.getClass(), type, name), target);
    }

    /** What the method throws is passed on as it is. */
    public static Object call(Method method, Object target) {
        try {
            return method.invoke(target);
        } catch (InvocationTargetException | IllegalAccessException failure) {
            if (failure.getCause() instanceof RuntimeException thrown) {
                throw thrown;
            } else if (failure.getCause() instanceof Error thrown) {
                throw thrown;
            }
            throw new UndeclaredThrowableException(
                    failure.getCause() == null ? failure : failure.getCause());
        }
    }
}
