package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.call.Values;
import org.ctensor.internal.ffi.Errors;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.memory.Owner;

import java.util.Arrays;

/** The options of a batch: a {@code ct_padding}. Each has its default where it is null. */
public final class Padding implements Cloneable {
    public DType dtype;
    public Number padValue;
    public long[] dim;
    public long[] length;
    public long[] maxLength;
    public long[] multipleOf;

    /** These two are 0 for the default, 1 for the right and 2 for the left. */
    public int side;

    public int truncate;
    public Owner out;
    public Handle fromPython;

    private volatile long[] words;

    /** Comes after each change of a field. */
    public void changed() {
        words = null;
    }

    /** Whether elements of that dtype go into new memory as they are. */
    boolean keeps(DType ofElements) {
        return (dtype == null || dtype == ofElements) && out == null && fromPython == null;
    }

    /** A copy that casts. */
    public Padding with(DType cast) {
        try {
            Padding copy = (Padding) clone();
            copy.dtype = cast;
            copy.changed();
            return copy;
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** Whether even rows might come out with another width. */
    boolean hasSizes() {
        return length != null || maxLength != null || multipleOf != null || dim != null;
    }

    /** Null if it is left to the elements. */
    public DType dtypeOfResult() {
        return dtype != null || out == null ? dtype : Info.of(Nodes.tensorOf(out)).dtype();
    }

    /** Whether the writer meets all that the measurer would, and a failure spoils nothing. */
    boolean writesEveryItem() {
        return truncate == 0 && out == null && fromPython == null;
    }

    void requireAxis1(int rank) {
        if (dim != null && Arrays.stream(dim).anyMatch(axis -> axis != 1 && axis != 1 - rank)) {
            throw Errors.value("itemShape fixes the axes after 1, so dim cannot name one of them");
        }
    }

    /** As {@link #encode}, but remembered. It is for options that hold no handle. */
    long[] words() {
        long[] known = words;
        if (known == null) {
            try (Values options = encode()) {
                words = known = Arrays.copyOf(options.words(), options.size());
            }
        }
        return known;
    }

    Values encode() {
        return new Values(
                new Object[] {
                    dtype,
                    padValue,
                    oneOrAll(dim),
                    oneOrAll(length),
                    oneOrAll(maxLength),
                    oneOrAll(multipleOf),
                    side,
                    truncate,
                    out,
                    fromPython
                });
    }

    private static Object oneOrAll(long[] numbers) {
        return numbers != null && numbers.length == 1 ? (Object) numbers[0] : numbers;
    }
}
