package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Reflection;
import org.ctensor.internal.memory.TensorOwner;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The images of one batch as uint8 tensors, from files, {@code BufferedImage}s and any data. */
public final class ImageList {
    private static final int MOST_CHANNELS = 4;

    private final boolean channelsFirst;
    private final Sources sources;
    private final List<Object> each = new ArrayList<>();
    private final Object tensors;
    private boolean showsAlpha;
    private boolean hasColours;

    public ImageList(Object images, boolean channelsFirst, Sources sources) {
        this.channelsFirst = channelsFirst;
        this.sources = sources;
        if (images instanceof TensorOwner || mayBeOneImage(images)) {
            // The core tells a stack of images from a single one.
            tensors = levelsIn(images);
            return;
        }
        Object held = sources.itemsOrEach(images, image -> add(image, true));
        if (held != null && !(held instanceof Object[])) {
            throw new IllegalArgumentException(
                    "images is %s; pass a list, an array or a stream of images"
                            .formatted(Nodes.describe(images)));
        } else if (held != null) {
            Arrays.stream((Object[]) held).forEach(image -> add(image, false));
        }
        tensors = each.toArray();
    }

    /** One tensor, or an array of them. */
    public Object tensors() {
        return tensors;
    }

    /** A viewer shows no alpha. Gives null if no image object has any. */
    public String channelsWithoutAlpha() {
        return !showsAlpha ? null : hasColours ? "RGB" : "L";
    }

    /** Whether it is an even array of rank 3 that has as few items as channels on their axis. */
    private boolean mayBeOneImage(Object images) {
        if (!(images instanceof Object[][] lines)
                || Primitive.ofArray(images.getClass().getComponentType().getComponentType())
                        == null) {
            return false;
        }
        Outline guess = Outline.guess(images, sources);
        return guess != null
                && guess.extents[channelsFirst ? 0 : 2] <= MOST_CHANNELS
                && Arrays.stream(lines).allMatch(line -> isOfShape(line, guess.extents));
    }

    private static boolean isOfShape(Object[] line, long[] shape) {
        return line != null
                && line.length == shape[1]
                && line[0] != null
                && Nodes.flatLengthOf(line[0]) == shape[2];
    }

    private void add(Object image, boolean mayChange) {
        Object tensor;
        if (image instanceof Path || image instanceof File) {
            tensor = read(image instanceof File file ? file.toPath() : (Path) image);
        } else if (image != null
                && Reflection.is(image.getClass(), "java.awt.image.BufferedImage")) {
            tensor = pixelsOf(image, Orientation.UPRIGHT);
        } else {
            tensor =
                    levelsIn(
                            mayChange && image instanceof TensorOwner
                                    ? sources.copy(image)
                                    : image);
        }
        Info info = Info.of(Nodes.tensorOf(tensor));
        hasColours |= info.rank() == 3 && info.size(channelsFirst ? 0 : 2) > 2;
        each.add(tensor);
    }

    private Handle read(Path file) {
        try {
            byte[] content = Files.readAllBytes(file);
            Object image = Pixels.decode(content);
            if (image == null) {
                throw new IOException("ImageIO knows no such format");
            }
            return pixelsOf(image, Orientation.of(content));
        } catch (IOException failure) {
            throw new UncheckedIOException("cannot read " + file + ": " + failure, failure);
        }
    }

    private Handle pixelsOf(Object image, Orientation orientation) {
        showsAlpha |= Pixels.hasAlpha(image);
        Handle pixels = sources.own(Pixels.of(image, true));
        if (orientation.transposes()) {
            pixels = sources.own(Core.handle("Tensor.transpose", pixels, 0, 1));
        }
        if (orientation.flips().length > 0) {
            pixels = sources.own(Core.handle("Tensor.flip", pixels, orientation.flips()));
        }
        return channelsFirst && Info.of(pixels.value()).rank() == 3
                ? sources.own(Core.handle("Tensor.permute", pixels, 2, 0, 1))
                : pixels;
    }

    /** Java has no unsigned byte, so its bytes hold the bits of levels. */
    private Object levelsIn(Object data) {
        Object tensor = data;
        if (Nodes.tensorOf(data) == 0) {
            // What a lazy sequence gives again has other content, so nothing may be remembered.
            try (Sources own = new Sources()) {
                tensor = sources.own(Packer.dense(data, null, own, null));
            }
        }
        return Info.of(Nodes.tensorOf(tensor)).dtype() == DType.INT8
                ? sources.own(Core.handle("Tensor.view", tensor, DType.UINT8))
                : tensor;
    }
}
