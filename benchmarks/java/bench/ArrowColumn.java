package bench;

import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.impl.UnionListWriter;
import org.ctensor.Batch;
import org.ctensor.Tensor;

import java.util.Random;

/** An Arrow column of token lists to a padded batch, beside a loop over the vector. */
final class ArrowColumn {
    private final ListVector column = ListVector.empty("ids", new RootAllocator());

    ArrowColumn(String count) {
        Random random = new Random(0);
        UnionListWriter writer = column.getWriter();
        for (int row = 0; row < Integer.parseInt(count); row++) {
            writer.startList();
            random.ints(random.nextInt(8, 129), 1, 30_000).forEach(writer::writeInt);
            writer.endList();
        }
        column.setValueCount(Integer.parseInt(count));
        Data.check(viaLoop().toArray(), Batch.of(column).values().toArray());
    }

    void pad() {
        Batch.of(column).close();
    }

    void padByLoop() {
        viaLoop().close();
    }

    private Tensor viaLoop() {
        IntVector items = (IntVector) column.getDataVector();
        int rows = column.getValueCount();
        int longest = 0;
        for (int row = 0; row < rows; row++) {
            longest =
                    Math.max(
                            longest,
                            column.getElementEndIndex(row) - column.getElementStartIndex(row));
        }
        int[] padded = new int[rows * longest];
        for (int row = 0; row < rows; row++) {
            int start = column.getElementStartIndex(row);
            int length = column.getElementEndIndex(row) - start;
            for (int i = 0; i < length; i++) {
                padded[row * longest + i] = items.get(start + i);
            }
        }
        return Tensor.fromBlob(padded, rows, longest);
    }
}
