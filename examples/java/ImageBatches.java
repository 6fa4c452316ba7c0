import org.ctensor.Images;
import org.ctensor.Scope;
import org.ctensor.Tensor;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Turns a folder with one subfolder of PNG and JPEG files per class into shuffled batches. */
@SuppressWarnings("try") // A scope does its work without being named.
public final class ImageBatches {
    private static final int BATCH_SIZE = 8;

    /** What a model trained on ImageNet expects. */
    private static final Images PRESET =
            Images.ofSize(224)
                    .fit(Images.Fit.CROP)
                    .resize(256)
                    .channels(Images.Channels.RGB)
                    .mean(0.485, 0.456, 0.406)
                    .std(0.229, 0.224, 0.225);

    private record Sample(Path file, long label) {}

    private ImageBatches() {}

    public static void main(String[] arguments) {
        if (arguments.length != 1) {
            System.err.println("usage: ImageBatches FOLDER");
            System.exit(2);
        }
        try {
            List<Sample> samples = findSamples(Path.of(arguments[0]));
            Collections.shuffle(samples, new Random(0));
            for (int start = 0; start < samples.size(); start += BATCH_SIZE) {
                showBatch(samples.subList(start, Math.min(start + BATCH_SIZE, samples.size())));
            }
        } catch (IOException | UncheckedIOException failure) {
            System.err.println(failure);
            System.exit(1);
        }
    }

    private static void showBatch(List<Sample> samples) {
        try (Scope scope = Scope.open()) {
            Tensor images = PRESET.batch(samples.stream().map(Sample::file));
            Tensor labels = Tensor.of(samples.stream().map(Sample::label));

            // A model would take images and labels here.
            System.out.printf(
                    "shape %s; labels %s; mean colours %s%n",
                    Arrays.toString(images.shape()),
                    Arrays.toString(labels.toArray(long[].class)),
                    Arrays.deepToString(images.mean(2, 3).toArray(float[][].class)));
        }
    }

    /** A label is the position of the subfolder in the order of names. */
    private static List<Sample> findSamples(Path root) throws IOException {
        List<Path> classes = list(root).stream().filter(Files::isDirectory).toList();
        List<Sample> samples = new ArrayList<>();
        for (int label = 0; label < classes.size(); label++) {
            for (Path file : list(classes.get(label))) {
                if (file.getFileName().toString().matches("(?i).*\\.(png|jpe?g)")) {
                    samples.add(new Sample(file, label));
                }
            }
        }
        if (samples.isEmpty()) {
            throw new IOException("no subfolder of " + root + " holds a PNG or JPEG file");
        }
        return samples;
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        }
    }
}
