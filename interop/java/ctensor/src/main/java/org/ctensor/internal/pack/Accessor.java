package org.ctensor.internal.pack;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.Buffer;

/**
 * A getter or a field of a class that this library was not compiled against, with loops that are as
 * fast as if it had been. Each has its own copy of {@link AccessorLoops}, in which the JIT inlines
 * it.
 */
public abstract class Accessor {
    private static final byte[] LOOPS = readLoops();

    Accessor() {}

    /** Takes a method without parameters, or a field. */
    public static <T extends AccessibleObject & Member> Accessor of(T member) {
        Class<?> owner = member.getDeclaringClass();
        if (!member.trySetAccessible()) {
            throw new IllegalArgumentException(
                    "%s.%s is out of reach; open its package to org.ctensor"
                            .formatted(owner.getName(), member.getName()));
        }
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            Accessor.class.getModule().addReads(owner.getModule());
            MethodHandle getter =
                    member instanceof Field field
                            ? lookup.unreflectGetter(field)
                            : lookup.unreflect((Method) member);
            Class<?> loops =
                    lookup.defineHiddenClassWithClassData(LOOPS, getter, true).lookupClass();
            return (Accessor) loops.getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("cannot read " + member, failure);
        }
    }

    /** The declared type of the values. */
    public abstract Class<?> type();

    /** Whether an object has this member. */
    public abstract boolean reads(Object owner);

    public abstract Object get(Object owner);

    /** Stores the values of some owners from the start of an array. */
    public abstract void objects(Object[] owners, int from, int to, Object[] values);

    /** Stores primitive values, from an index on, in a buffer of their type. */
    abstract void numbers(Object[] owners, int from, int to, Buffer target, int index);

    /** The values as a {@code long[]} or a {@code double[]}, or null if an owner has none. */
    abstract Object row(Iterable<?> owners, int count);

    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException failure
                ? failure
                : new UndeclaredThrowableException(thrown);
    }

    private static byte[] readLoops() {
        // By its literal, so that a tool that drops unused classes keeps it.
        String file = AccessorLoops.class.getSimpleName() + ".class";
        try (InputStream code = Accessor.class.getResourceAsStream(file)) {
            return code.readAllBytes();
        } catch (IOException failure) {
            throw new IllegalStateException("cannot read ctensor's own jar", failure);
        }
    }
}
