package org.ctensor.arrow;

import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.util.Text;
import org.ctensor.Source;
import org.ctensor.internal.bridge.ArrowBridge;

import java.util.Arrays;
import java.util.List;

/** Lets every call that takes data read an Arrow vector. */
public final class VectorSource implements Source<FieldVector> {
    /** Is for the service loader. */
    public VectorSource() {}

    @Override
    public Class<FieldVector> type() {
        return FieldVector.class;
    }

    /** The core reads numbers and lists of them in place. Other values come one by one. */
    @Override
    public Object read(FieldVector vector) {
        Field field = vector.getField();
        requireDecoded(field, vector.getName());
        if (vector instanceof StructVector struct && struct.getNullCount() == 0) {
            return TableSource.columnsOf(struct.getChildrenFromFields());
        } else if (!holdsNumbers(field)) {
            Object[] values = new Object[vector.getValueCount()];
            Arrays.setAll(values, row -> withStrings(vector.getObject(row)));
            return values;
        }
        BufferAllocator memory = vector.getAllocator();
        try (ArrowSchema schema = ArrowSchema.allocateNew(memory);
                ArrowArray array = ArrowArray.allocateNew(memory)) {
            Data.exportVector(memory, vector, null, array, schema);
            boolean hasRows = !field.getChildren().isEmpty();
            return ArrowBridge.take(schema.memoryAddress(), array.memoryAddress(), hasRows);
        }
    }

    /** Such a vector holds only the codes, which would pass for its values. */
    private static void requireDecoded(Field field, String name) {
        if (field.getDictionary() != null) {
            throw new IllegalArgumentException(
                    "the Arrow vector "
                            + name
                            + " is dictionary-encoded; pass DictionaryEncoder.decode(vector,"
                            + " dictionary)");
        }
        field.getChildren().forEach(child -> requireDecoded(child, name));
    }

    private static boolean holdsNumbers(Field field) {
        ArrowType type =
                field.getType() instanceof ArrowType.ExtensionType extension
                        ? extension.storageType()
                        : field.getType();
        return switch (type.getTypeID()) {
            case Int, FloatingPoint, Bool -> true;
            case List, LargeList, FixedSizeList -> holdsNumbers(field.getChildren().get(0));
            default -> false;
        };
    }

    private static Object withStrings(Object value) {
        if (value instanceof List<?> items) {
            return items.stream().map(VectorSource::withStrings).toList();
        }
        return value instanceof Text ? value.toString() : value;
    }
}
