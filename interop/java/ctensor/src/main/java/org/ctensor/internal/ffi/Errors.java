package org.ctensor.internal.ffi;

import org.ctensor.RaggedException;
import org.ctensor.ShapeException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ConcurrentModificationException;

/** Turns the status codes of {@code ctensor.h} into exceptions, and back. */
public final class Errors {
    private static final int RAGGED = 1;
    private static final int SHAPE = 2;
    private static final int TYPE = 3;
    private static final int VALUE = 4;
    private static final int INDEX = 5;
    private static final int MEMORY = 6;
    private static final int CLOSED = 7;
    private static final int OVERFLOW = 8;
    private static final int ZERO_DIVISION = 9;
    private static final int IO = 10;
    private static final int RUNTIME = 11;

    private Errors() {}

    public static Throwable of(int status, String message) {
        return switch (status) {
            case RAGGED -> new RaggedException(message);
            case SHAPE -> new ShapeException(message);
            case TYPE -> new IllegalArgumentException(message);
            case VALUE, OVERFLOW -> new IllegalValueException(status, message);
            case INDEX -> new IndexOutOfBoundsException(message);
            case MEMORY -> new OutOfMemoryError(message);
            case CLOSED -> new IllegalStateException(message);
            case ZERO_DIVISION -> new ArithmeticException(message);
            case IO -> new UncheckedIOException(message, new IOException(message));
            default -> new RuntimeException(message);
        };
    }

    public static IllegalArgumentException value(String message) {
        return new IllegalValueException(VALUE, message);
    }

    public static IllegalArgumentException overflow(String message) {
        return new IllegalValueException(OVERFLOW, message);
    }

    /** An error that this thread has just met in the core has a wording for Python too. */
    public static String messageInPython(Throwable error) {
        boolean isOfCore = lastError(false).equals(error.getMessage());
        return isOfCore ? lastError(true) : error.getMessage();
    }

    private static String lastError(boolean inPython) {
        return new String(Table.lastError(inPython), StandardCharsets.UTF_8);
    }

    public static int statusOf(Throwable error) {
        if (error instanceof ShapeException || error instanceof ConcurrentModificationException) {
            return error instanceof RaggedException ? RAGGED : SHAPE;
        }
        if (error instanceof IllegalArgumentException) {
            return error instanceof IllegalValueException refusal ? refusal.status : TYPE;
        }
        return error instanceof OutOfMemoryError ? MEMORY : RUNTIME;
    }

    /** Remembers which of Python's errors it stands for, since it may travel back to Python. */
    private static final class IllegalValueException extends IllegalArgumentException {
        private static final long serialVersionUID = 1;

        final int status;

        IllegalValueException(int status, String message) {
            super(message);
            this.status = status;
        }
    }
}
