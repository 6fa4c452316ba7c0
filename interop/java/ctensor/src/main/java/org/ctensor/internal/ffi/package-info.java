/** Starts the core, and calls the entries of its C table. */
package org.ctensor.internal.ffi;
