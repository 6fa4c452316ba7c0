package org.ctensor.internal.memory;

/** Marks the {@link Owner} of a tensor, for the packages that lie below the public classes. */
public interface TensorOwner {}
