package app;

import org.ctensor.Batch;
import org.ctensor.Tensor;
import org.ctensor.TensorFiles;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** The main job, by way of NumPy and, given a folder, of both kinds of file. */
public final class Main {
    public static void main(String[] arguments) {
        Tensor values = Batch.of(new int[][] {{1, 2}, {3, 4, 5}}).values().flatten();
        values = values.get("{}", Tensor.randperm(6).sort().values());
        if (arguments.length > 0) {
            Path one = Path.of(arguments[0], "one.npy");
            Path all = Path.of(arguments[0], "all.safetensors");
            TensorFiles.save(values, one);
            TensorFiles.save(Map.of("values", TensorFiles.load(one)), all);
            values = TensorFiles.loadAll(all).get("values");
        }
        System.out.println(Arrays.toString(values.toArray(int[].class)).replaceAll("[^0-9,]", ""));
    }
}
