/** Takes records apart into one column for each field, and joins each column. */
package org.ctensor.internal.fields;
