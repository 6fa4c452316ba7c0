package org.ctensor;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.pack.Operands;

/** The static methods of {@link Tensor} for users' tests. The generator forwards to each. */
final class Closeness {
    private Closeness() {}

    /**
     * Fails a test unless two tensors, or two {@link Rows}, have the same shape and dtype and close
     * elements, by PyTorch's tolerances for that dtype. NaN differs from everything.
     *
     * @param actual a tensor or rows
     * @param expected the same, or Java data, whose dtype is then not compared
     * @throws AssertionError that names the worst element, or what else differs
     */
    public static void assertClose(Resource actual, Object expected) {
        check(actual, expected, null, null, false);
    }

    /**
     * As {@link #assertClose(Resource, Object)}, where an element may be off by {@code atol + rtol
     * * |expected|}.
     */
    public static void assertClose(Resource actual, Object expected, double rtol, double atol) {
        check(actual, expected, rtol, atol, false);
    }

    /** As {@link #assertClose(Resource, Object, double, double)}, where NaN may equal NaN. */
    public static void assertClose(
            Resource actual, Object expected, double rtol, double atol, boolean equalNan) {
        check(actual, expected, rtol, atol, equalNan);
    }

    private static void check(
            Resource actual, Object expected, Double rtol, Double atol, boolean equalNan) {
        Object wanted =
                actual instanceof Tensor ? Operands.data(expected) : Operands.rows(expected);
        boolean hasDtype = expected instanceof Resource;
        Object[] arguments = {actual, wanted, rtol, atol, equalNan, hasDtype};
        if (Core.value("host.assert_close", arguments) instanceof String difference) {
            throw new AssertionError(difference);
        }
    }
}
