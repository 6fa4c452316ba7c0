/** Native memory: who frees it, when, and how Java reaches it. */
package org.ctensor.internal.memory;
