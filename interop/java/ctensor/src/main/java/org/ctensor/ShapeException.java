package org.ctensor;

/** Shapes do not fit each other, there are more than 32 axes, or a size overflows. */
public class ShapeException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    /** Makes an exception whose message names the place and the cause. */
    public ShapeException(String message) {
        super(message);
    }
}
