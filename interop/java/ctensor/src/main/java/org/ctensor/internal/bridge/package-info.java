/** What Python calls when it is the host. */
package org.ctensor.internal.bridge;
