/** Copies nested Java data into tensors, and back. */
package org.ctensor.internal.pack;
