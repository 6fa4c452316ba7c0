package org.ctensor;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Handle;

/**
 * The limits of an integer dtype.
 *
 * @param min the smallest number
 * @param max the largest number, to be read as unsigned for {@link DType#UINT64}
 */
public record Iinfo(long min, long max) {
    /** Reads them for one dtype. */
    public static Iinfo of(DType dtype) {
        try (Handle limits = new Handle(Core.handle("iinfo", dtype))) {
            return new Iinfo(
                    ((Number) Core.value("iinfo.min", limits)).longValue(),
                    ((Number) Core.value("iinfo.max", limits)).longValue());
        }
    }
}
