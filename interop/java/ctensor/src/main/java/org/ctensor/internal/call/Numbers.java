package org.ctensor.internal.call;

import java.math.BigDecimal;
import java.math.BigInteger;

/** Reads every kind of {@link Number} with no loss that a dtype could have avoided. */
public final class Numbers {
    /** 2^64 has 20 digits. */
    private static final int MOST_DIGITS = 20;

    /** A double holds every integer below this. */
    private static final double EXACT_IN_DOUBLE = 0x1p53;

    private Numbers() {}

    /**
     * Gives a Long, a BigInteger for what only uint64 holds, or a Double. A decimal is a Double,
     * unless it is a whole number that a double may round.
     *
     * @throws IllegalArgumentException for a BigInteger of more than 64 bits
     */
    public static Number exact(Number number) {
        if (number instanceof Long || number instanceof Double) {
            return number;
        } else if (number instanceof Integer || number instanceof Short || number instanceof Byte) {
            return number.longValue();
        } else if (number instanceof Float) {
            return number.doubleValue();
        } else if (number instanceof BigInteger integer) {
            if (!fits64Bits(integer)) {
                throw new IllegalArgumentException(integer + " does not fit 64 bits");
            }
            return narrow(integer);
        } else if (number instanceof BigDecimal decimal) {
            return exact(decimal);
        }
        // AtomicLong, and other libraries' numbers, show in their text what they hold.
        try {
            BigDecimal shown = new BigDecimal(number.toString());
            if (shown.doubleValue() == number.doubleValue()) {
                BigInteger whole = shown.scale() == 0 ? shown.toBigInteger() : null;
                return whole != null && fits64Bits(whole) ? narrow(whole) : exact(shown);
            }
        } catch (NumberFormatException showsSomethingElse) {
            // NaN, a fraction, or no text of its own.
        }
        double real = number.doubleValue();
        long integer = number.longValue();
        boolean isRounded = Math.abs(real) >= EXACT_IN_DOUBLE && Math.abs(real) < 0x1p63;
        return isRounded && (double) integer == real ? (Number) integer : (Number) real;
    }

    private static Number exact(BigDecimal decimal) {
        double real = decimal.doubleValue();
        if (Math.abs(real) >= EXACT_IN_DOUBLE
                && decimal.precision() - decimal.scale() <= MOST_DIGITS) {
            BigInteger whole = decimal.toBigInteger();
            if (fits64Bits(whole) && new BigDecimal(whole).compareTo(decimal) == 0) {
                return narrow(whole);
            }
        }
        return real;
    }

    private static boolean fits64Bits(BigInteger integer) {
        return integer.bitLength() <= (integer.signum() < 0 ? Long.SIZE - 1 : Long.SIZE);
    }

    private static Number narrow(BigInteger integer) {
        return integer.bitLength() < Long.SIZE ? (Number) integer.longValue() : integer;
    }
}
