package org.ctensor.internal.pack;

import org.ctensor.internal.ffi.Handle;

/**
 * Data that the core holds and reads by itself: a batch, a ragged, or an Arrow array.
 *
 * @param isOwned whether its receiver must release the handle
 * @param hasRows false for a column of plain numbers
 */
public record CoreData(Handle handle, boolean isOwned, boolean hasRows) {}
