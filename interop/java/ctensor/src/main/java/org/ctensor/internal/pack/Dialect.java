package org.ctensor.internal.pack;

/** How the caller's language spells what an error tells it to do. */
public enum Dialect {
    JAVA("Batch.of()", "a nullValue"),
    PYTHON("batch()", "null_value=");

    final String batch;
    final String nullValue;

    Dialect(String batch, String nullValue) {
        this.batch = batch;
        this.nullValue = nullValue;
    }
}
