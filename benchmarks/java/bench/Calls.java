package bench;

import org.ctensor.Batch;
import org.ctensor.Pack;
import org.ctensor.Ragged;
import org.ctensor.Scope;
import org.ctensor.Tensor;

import java.util.Arrays;
import java.util.Random;

/** The small calls of a program around a model, each beside plain Java. All free what they make. */
@SuppressWarnings("try")
final class Calls {
    private final Random random = new Random(Long.getLong("seed", 0));

    private final float[][] grid = floats(64, 10);
    private final float[][] copies = new float[64][10];
    private final Tensor gridTensor = Tensor.of(grid);
    private final Tensor copiesTensor = Tensor.zeros(64, 10);

    private final float[][] memory = floats(10_000, 8);
    private final int[] sampled = random.ints(50, 0, memory.length).toArray();
    private final Tensor memoryTensor = Tensor.of(memory);

    private final float[][] scores = floats(24, 3);
    private final Tensor scoresTensor = Tensor.of(scores);

    private final int[][] rows = new int[6][];
    private final int[] chosen = {4, 0, 3};
    private final Ragged ragged;
    private final Batch batch;

    private final float[][][] states = new float[6][][];
    private final Tensor statesTensor;

    Calls() {
        Arrays.setAll(
                rows, i -> random.ints(i == 2 ? 40 : 5 + random.nextInt(35), 1, 999).toArray());
        Arrays.setAll(states, i -> floats(40, 384));
        ragged = Ragged.of(rows);
        batch = Batch.of(rows);
        statesTensor = Tensor.of(states);

        Data.check(readByLoop(), read());
        write();
        Data.check(grid, copiesTensor.toArray());
        copiesTensor.zero_();
        assignRow();
        Data.check(grid, copiesTensor.toArray());
        Data.check(sampleByLoop(), memoryTensor.get("{}", sampled).toArray());
        Data.check(argmaxByLoop(), argmax());
        Data.check(true, Tensor.of(poolByLoop()).allclose(Tensor.of(pool()), 1e-4, 1e-6));
        Data.check(rows, ragged.toArray());
        Data.check(rows, toArrays());
        Data.check(new int[][] {rows[4], rows[0], rows[3]}, ragged.select(chosen).toArray());
        Data.check(rows, Pack.of(ragged, 64).unpack().toArray());
    }

    private float[][] floats(int count, int width) {
        float[][] made = new float[count][width];
        for (float[] row : made) {
            for (int i = 0; i < width; i++) {
                row[i] = random.nextFloat();
            }
        }
        return made;
    }

    float read() {
        float sum = 0;
        for (int row = 0; row < grid.length; row++) {
            for (int column = 0; column < 10; column++) {
                sum += gridTensor.getFloat(row, column);
            }
        }
        return sum;
    }

    float readByLoop() {
        float sum = 0;
        for (int row = 0; row < grid.length; row++) {
            for (int column = 0; column < 10; column++) {
                sum += grid[row][column];
            }
        }
        return sum;
    }

    void write() {
        for (int row = 0; row < grid.length; row++) {
            for (int column = 0; column < 10; column++) {
                copiesTensor.setFloat(grid[row][column], row, column);
            }
        }
    }

    void writeByLoop() {
        for (int row = 0; row < grid.length; row++) {
            for (int column = 0; column < 10; column++) {
                copies[row][column] = grid[row][column];
            }
        }
    }

    void assignRow() {
        for (int row = 0; row < grid.length; row++) {
            copiesTensor.set(grid[row], "{}", row);
        }
    }

    void assignRowByLoop() {
        for (int row = 0; row < grid.length; row++) {
            System.arraycopy(grid[row], 0, copies[row], 0, grid[row].length);
        }
    }

    void sample() {
        memoryTensor.get("{}", sampled).close();
    }

    float[][] sampleByLoop() {
        float[][] picked = new float[sampled.length][];
        for (int i = 0; i < picked.length; i++) {
            picked[i] = memory[sampled[i]].clone();
        }
        return picked;
    }

    int[] argmax() {
        try (Tensor best = scoresTensor.argmax(1)) {
            return best.toArray(int[].class);
        }
    }

    int[] argmaxByLoop() {
        int[] best = new int[scores.length];
        for (int row = 0; row < best.length; row++) {
            for (int column = 1; column < scores[row].length; column++) {
                if (scores[row][column] > scores[row][best[row]]) {
                    best[row] = column;
                }
            }
        }
        return best;
    }

    float[][] pool() {
        try (Scope scope = Scope.open()) {
            return batch.withValues(statesTensor).mean().normalize().toArray(float[][].class);
        }
    }

    float[][] poolByLoop() {
        float[][] pooled = new float[rows.length][384];
        for (int row = 0; row < rows.length; row++) {
            float[] mean = pooled[row];
            for (int token = 0; token < rows[row].length; token++) {
                float[] state = states[row][token];
                for (int i = 0; i < mean.length; i++) {
                    mean[i] += state[i];
                }
            }
            float squares = 0;
            for (int i = 0; i < mean.length; i++) {
                mean[i] /= rows[row].length;
                squares += mean[i] * mean[i];
            }
            float norm = (float) Math.sqrt(squares);
            for (int i = 0; i < mean.length; i++) {
                mean[i] /= norm;
            }
        }
        return pooled;
    }

    void toRagged() {
        Ragged.of(rows).close();
    }

    int[][] toArrays() {
        return batch.toArray(int[][].class);
    }

    void choose() {
        ragged.select(chosen).close();
    }

    void windows() {
        Ragged.windows(ragged, 16, 4).close();
    }

    void pack() {
        Pack.of(ragged, 64).close();
    }

    int[][] cloneRows() {
        int[][] clones = new int[rows.length][];
        for (int row = 0; row < rows.length; row++) {
            clones[row] = rows[row].clone();
        }
        return clones;
    }
}
