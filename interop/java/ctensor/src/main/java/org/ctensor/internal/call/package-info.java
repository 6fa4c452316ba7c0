/** Calls the core's public functions by name. */
package org.ctensor.internal.call;
