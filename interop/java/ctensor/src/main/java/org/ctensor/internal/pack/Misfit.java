package org.ctensor.internal.pack;

/** Data does not fit its {@link Outline}: either that was a wrong guess, or the data changed. */
final class Misfit extends RuntimeException {
    private static final long serialVersionUID = 1;

    Misfit() {
        super(null, null, false, false);
    }
}
