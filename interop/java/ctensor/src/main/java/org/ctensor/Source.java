package org.ctensor;

/**
 * Teaches ctensor to read another library's type. A jar lists its sources for {@link
 * java.util.ServiceLoader}; a program calls {@code Tensor.registerSource} instead.
 *
 * @param <T> the type that it reads
 */
public interface Source<T> {
    /** The class or interface whose objects it reads. */
    Class<T> type();

    /** Gives any data that is read already, or null for a missing value. */
    Object read(T object);
}
