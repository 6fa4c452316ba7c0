/**
 * Tensors with PyTorch's names and semantics, made from nested Java data at close to memory speed.
 *
 * <p>Start at {@link org.ctensor.Tensor} and {@link org.ctensor.Batch}, and free memory promptly
 * with a {@link org.ctensor.Scope}. Any thread may call.
 *
 * <p>The first call starts the core inside this process. It uses the interpreter that the variable
 * {@code CTENSOR_PYTHON} names, else the active virtual environment's, else {@code python3}.
 */
package org.ctensor;
