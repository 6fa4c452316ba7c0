package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.call.Numbers;
import org.ctensor.internal.ffi.Reflection;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.concurrent.atomic.AtomicInteger;

/** Turns a number that no primitive type stands for into a box that loses nothing in the cast. */
final class WideNumbers {
    private static final double BEYOND_64_BITS = 0x1p65;
    private static final String SCALA_DECIMAL = "scala.math.BigDecimal";

    private WideNumbers() {}

    static Object plain(Number number, Sources sources) {
        DType dtype = sources.dtype;
        if (number instanceof AtomicInteger) {
            return number.intValue();
        } else if (number.getClass().getName().equals(SCALA_DECIMAL)) {
            return Reflection.get(number, SCALA_DECIMAL, "bigDecimal");
        } else if (number instanceof BigDecimal || number instanceof BigInteger) {
            if (dtype == DType.FLOAT32) {
                return number.floatValue();
            } else if (dtype == DType.BOOL) {
                return number instanceof BigDecimal decimal
                        ? decimal.signum() != 0
                        : ((BigInteger) number).signum() != 0;
            }
        }
        boolean isWanted = dtype != null && !dtype.isFloatingPoint() && dtype != DType.BOOL;
        if (number instanceof BigDecimal decimal) {
            double real = decimal.doubleValue();
            // An exponent of millions must not be spelled out.
            boolean isCut = isWanted && Math.abs(real) >= 1 && Math.abs(real) < BEYOND_64_BITS;
            return isCut ? whole(decimal.toBigInteger(), sources) : (Object) real;
        }
        Number exact = number instanceof BigInteger ? number : Numbers.exact(number);
        return exact instanceof BigInteger integer ? whole(integer, sources) : exact;
    }

    private static Object whole(BigInteger integer, Sources sources) {
        DType dtype = sources.dtype;
        if (integer.bitLength() < Long.SIZE) {
            return integer.longValue();
        } else if (dtype != null && (dtype.isFloatingPoint() || dtype == DType.BOOL)) {
            return integer.doubleValue();
        }
        boolean fitsUint64 = integer.signum() > 0 && integer.bitLength() == Long.SIZE;
        if (fitsUint64 && dtype == DType.UINT64) {
            return sources.own(Core.handle("tensor:dtype", integer, dtype));
        }
        String cure = fitsUint64 && dtype == null ? "; ask for uint64" : "";
        return new Overflow(
                " is %s, which does not fit %s%s"
                        .formatted(integer, dtype == null ? DType.INT64 : dtype, cure));
    }

    /** The value of the bits of one of Kotlin's unsigned numbers, in a type that holds it. */
    static Object unsigned(Number bits) {
        if (bits instanceof Byte) {
            return (short) Byte.toUnsignedInt(bits.byteValue());
        } else if (bits instanceof Short) {
            return Short.toUnsignedInt(bits.shortValue());
        } else if (bits instanceof Integer) {
            return Integer.toUnsignedLong(bits.intValue());
        }
        return bits.longValue() < 0 ? new BigInteger(Long.toUnsignedString((Long) bits)) : bits;
    }

    /** As a {@link Refusal}, for a number that is too large. */
    record Overflow(String complaint) {}
}
