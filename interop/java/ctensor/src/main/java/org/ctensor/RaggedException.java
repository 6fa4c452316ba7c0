package org.ctensor;

/** Nested data is uneven where it must be even. {@link Batch#of} pads such data. */
public final class RaggedException extends ShapeException {
    private static final long serialVersionUID = 1;

    /** Makes an exception whose message names the uneven row. */
    public RaggedException(String message) {
        super(message);
    }
}
