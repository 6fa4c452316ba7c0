package org.ctensor;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Handle;

/**
 * The limits of a floating-point dtype.
 *
 * @param min the most negative finite number
 * @param max the largest finite number
 * @param eps the step from 1 to the next number
 * @param tiny the smallest positive normal number
 */
public record Finfo(double min, double max, double eps, double tiny) {
    /** Reads them for one dtype. */
    public static Finfo of(DType dtype) {
        try (Handle limits = new Handle(Core.handle("finfo", dtype))) {
            return new Finfo(
                    (Double) Core.value("finfo.min", limits),
                    (Double) Core.value("finfo.max", limits),
                    (Double) Core.value("finfo.eps", limits),
                    (Double) Core.value("finfo.tiny", limits));
        }
    }
}
