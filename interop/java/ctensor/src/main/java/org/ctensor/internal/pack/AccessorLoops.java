package org.ctensor.internal.pack;

import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Is loaded anew for each {@link Accessor}. To the JIT its static fields are then constants. */
final class AccessorLoops extends Accessor {
    private static final MethodHandle MEMBER = member();
    private static final Class<?> OWNER = MEMBER.type().parameterType(0);
    private static final Class<?> TYPE = MEMBER.type().returnType();
    private static final MethodHandle BOXED = MEMBER.asType(MethodType.genericMethodType(1));
    private static final MethodHandle TYPED = MEMBER.asType(MEMBER.type().erase());

    private static MethodHandle member() {
        try {
            return MethodHandles.classData(
                    MethodHandles.lookup(), ConstantDescs.DEFAULT_NAME, MethodHandle.class);
        } catch (IllegalAccessException impossible) {
            throw new AssertionError(impossible);
        }
    }

    @Override
    public Class<?> type() {
        return TYPE;
    }

    @Override
    public boolean reads(Object owner) {
        return OWNER.isInstance(owner);
    }

    @Override
    public Object get(Object owner) {
        try {
            return (Object) BOXED.invokeExact(owner);
        } catch (Throwable thrown) {
            throw unchecked(thrown);
        }
    }

    @Override
    public void objects(Object[] owners, int from, int to, Object[] values) {
        for (int i = from; i < to; i++) {
            values[i - from] = get(owners[i]);
        }
    }

    @Override
    void numbers(Object[] owners, int from, int to, Buffer target, int index) {
        try {
            for (int i = from; i < to; i++, index++) {
                Object owner = owners[i];
                if (TYPE == float.class) {
                    ((FloatBuffer) target).put(index, (float) TYPED.invokeExact(owner));
                } else if (TYPE == int.class) {
                    ((IntBuffer) target).put(index, (int) TYPED.invokeExact(owner));
                } else if (TYPE == long.class) {
                    ((LongBuffer) target).put(index, (long) TYPED.invokeExact(owner));
                } else if (TYPE == double.class) {
                    ((DoubleBuffer) target).put(index, (double) TYPED.invokeExact(owner));
                } else if (TYPE == short.class) {
                    ((ShortBuffer) target).put(index, (short) TYPED.invokeExact(owner));
                } else if (TYPE == char.class) {
                    ((CharBuffer) target).put(index, (char) TYPED.invokeExact(owner));
                } else if (TYPE == byte.class) {
                    ((ByteBuffer) target).put(index, (byte) TYPED.invokeExact(owner));
                } else {
                    byte bit = Primitive.byteOf((boolean) TYPED.invokeExact(owner));
                    ((ByteBuffer) target).put(index, bit);
                }
            }
        } catch (Throwable thrown) {
            throw unchecked(thrown);
        }
    }

    @Override
    Object row(Iterable<?> owners, int count) {
        long[] integers = TYPE == long.class ? new long[count] : null;
        double[] reals = TYPE == long.class ? null : new double[count];
        int filled = 0;
        try {
            for (Object owner : owners) {
                if (filled == count || !OWNER.isInstance(owner)) {
                    return null;
                } else if (TYPE == long.class) {
                    integers[filled++] = (long) TYPED.invokeExact(owner);
                } else {
                    reals[filled++] = (double) TYPED.invokeExact(owner);
                }
            }
        } catch (Throwable thrown) {
            throw unchecked(thrown);
        }
        return filled < count ? null : TYPE == long.class ? integers : reals;
    }
}
