package org.ctensor.arrow;

import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.ctensor.Batch;
import org.ctensor.Fields;
import org.ctensor.Ragged;
import org.ctensor.Resource;
import org.ctensor.Rows;
import org.ctensor.ShapeException;
import org.ctensor.Tensor;
import org.ctensor.internal.bridge.ArrowBridge;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives tensors, rows and fields to Arrow. The other way needs no call of its own: with this module
 * present, {@code Tensor.of}, {@code Batch.of} and {@code Ragged.of} take a vector, and {@code
 * Fields.of} a {@code VectorSchemaRoot}.
 *
 * <p>The caller closes each result. It stays valid after its tensor is closed.
 */
public final class Arrow {
    private Arrow() {}

    /**
     * A vector of numbers, with a fixed-size list for each axis after the first. It shares the
     * memory of a contiguous tensor.
     */
    public static FieldVector toVector(String name, Tensor tensor, BufferAllocator memory) {
        return export(name, tensor, memory);
    }

    /** A large list with each row, and no padding. It shares the values of a {@link Ragged}. */
    public static FieldVector toVector(String name, Rows<?> rows, BufferAllocator memory) {
        if (rows instanceof Batch batch) {
            try (Ragged ragged = batch.toRagged()) {
                return export(name, ragged, memory);
            }
        }
        return export(name, rows, memory);
    }

    /** A column for each field, as {@code toVector} gives it. A list must hold text. */
    public static VectorSchemaRoot toRoot(Fields fields, BufferAllocator memory) {
        List<FieldVector> columns = new ArrayList<>();
        try {
            for (String name : fields.names()) {
                Object column = fields.column(name);
                if (column instanceof List<?> texts) {
                    VarCharVector vector = new VarCharVector(name, memory);
                    columns.add(vector);
                    fill(vector, texts);
                } else {
                    columns.add(
                            column instanceof Rows<?> rows
                                    ? toVector(name, rows, memory)
                                    : toVector(name, (Tensor) column, memory));
                }
                requireEqualSizes(columns.get(0), columns.get(columns.size() - 1));
            }
            return new VectorSchemaRoot(columns);
        } catch (RuntimeException | Error failure) {
            columns.forEach(FieldVector::close);
            throw failure;
        }
    }

    private static void requireEqualSizes(FieldVector first, FieldVector other) {
        if (other.getValueCount() != first.getValueCount()) {
            throw new ShapeException(
                    "the field %s has %d rows, but %s has %d"
                            .formatted(
                                    other.getName(),
                                    other.getValueCount(),
                                    first.getName(),
                                    first.getValueCount()));
        }
    }

    private static void fill(VarCharVector vector, List<?> texts) {
        for (int row = 0; row < texts.size(); row++) {
            if (texts.get(row) instanceof String text) {
                vector.setSafe(row, text.getBytes(StandardCharsets.UTF_8));
            } else if (texts.get(row) != null) {
                throw new IllegalArgumentException(
                        "%s[%d] is a %s, but only text goes to Arrow"
                                .formatted(
                                        vector.getName(),
                                        row,
                                        texts.get(row).getClass().getTypeName()));
            }
        }
        vector.setValueCount(texts.size());
    }

    private static FieldVector export(String name, Resource data, BufferAllocator memory) {
        try (ArrowSchema schema = ArrowSchema.allocateNew(memory);
                ArrowArray array = ArrowArray.allocateNew(memory)) {
            ArrowBridge.give(data, schema.memoryAddress(), array.memoryAddress());
            Field unnamed = Data.importField(memory, schema, null);
            FieldVector vector =
                    new Field(name, unnamed.getFieldType(), unnamed.getChildren())
                            .createVector(memory);
            try {
                Data.importIntoVector(memory, array, vector, null);
                return vector;
            } catch (RuntimeException | Error failure) {
                vector.close();
                throw failure;
            }
        }
    }
}
