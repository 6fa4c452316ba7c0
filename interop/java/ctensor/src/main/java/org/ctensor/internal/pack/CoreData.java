package org.ctensor.internal.pack;

import org.ctensor.internal.ffi.Handle;

/** Data that the core holds and reads by itself: uneven rows, or an Arrow array. */
public record CoreData(Handle handle, boolean isOwned) {}
