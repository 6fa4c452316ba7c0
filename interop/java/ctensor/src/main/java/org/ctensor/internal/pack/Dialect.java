package org.ctensor.internal.pack;

/** How the caller's language spells what an error tells it to do. */
public enum Dialect {
    JAVA("Batch.of()", ", or give a nullValue", "itemShape"),
    /** For a call that has no value for nulls. */
    JAVA_WITHOUT_OPTIONS("Batch.of()", "", "itemShape"),
    PYTHON("batch()", ", or give null_value=", "item_shape");

    final String batch;
    final String orNullValue;
    final String itemShape;

    Dialect(String batch, String orNullValue, String itemShape) {
        this.batch = batch;
        this.orNullValue = orNullValue;
        this.itemShape = itemShape;
    }
}
