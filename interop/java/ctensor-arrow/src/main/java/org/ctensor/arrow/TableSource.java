package org.ctensor.arrow;

import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.ctensor.Source;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lets {@code Fields.of} and a {@code DataCollator} read a {@code VectorSchemaRoot}. */
public final class TableSource implements Source<VectorSchemaRoot> {
    /** Is for the service loader. */
    public TableSource() {}

    @Override
    public Class<VectorSchemaRoot> type() {
        return VectorSchemaRoot.class;
    }

    @Override
    public Object read(VectorSchemaRoot table) {
        return columnsOf(table.getFieldVectors());
    }

    static Map<String, FieldVector> columnsOf(List<FieldVector> vectors) {
        Map<String, FieldVector> columns = new LinkedHashMap<>();
        for (FieldVector vector : vectors) {
            if (columns.put(vector.getName(), vector) != null) {
                throw new IllegalArgumentException(
                        "two Arrow columns are named " + vector.getName());
            }
        }
        return columns;
    }
}
