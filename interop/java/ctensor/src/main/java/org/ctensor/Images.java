package org.ctensor;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.call.Values;
import org.ctensor.internal.pack.ImageList;
import org.ctensor.internal.pack.Sources;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * The options of {@link Tensor#batchImages}. Once set up, they can make many batches, on many
 * threads.
 *
 * <pre>{@code
 * Tensor input = Images.ofSize(224).fit(Images.Fit.CROP).resize(256).mean(0.5).batch(photos);
 * }</pre>
 */
public final class Images {
    /** How an image of other proportions is brought to the size. */
    public enum Fit {
        /** It is distorted. */
        STRETCH,
        /** It is scaled to cover the size, and its centre is taken. */
        CROP,
        /** It is scaled to lie within the size, and is centred on the pad value. */
        PAD
    }

    /** An antialiased filter. */
    public enum Interpolation {
        /** Linear on both axes. */
        BILINEAR,
        /** Cubic on both axes. */
        BICUBIC
    }

    /** The axes of the result: images, channels, height and width. */
    public enum Layout {
        /** Channels first. */
        NCHW,
        /** Channels last. */
        NHWC
    }

    /** The axes of an image that is given as a tensor or as arrays. */
    public enum InputLayout {
        /** Channels last. */
        HWC,
        /** Channels first. */
        CHW
    }

    /** The channels of the result. */
    public enum Channels {
        /** Red, green and blue. */
        RGB,
        /** Blue, green and red. */
        BGR,
        /** Grey. */
        L
    }

    private final Object size;

    /** By the keywords of the core's function. */
    private final Map<String, Object> options = new TreeMap<>();

    Images(Object size) {
        this.size = size;
    }

    /** Starts the options for squares. */
    public static Images ofSize(long size) {
        return new Images(size);
    }

    /** Starts the options for a height and a width. */
    public static Images ofSize(long height, long width) {
        return new Images(new long[] {height, width});
    }

    /** As {@link #ofSize(long)}. */
    public static Images ofSize(int size) {
        return ofSize((long) size);
    }

    /** As {@link #ofSize(long, long)}. */
    public static Images ofSize(int height, int width) {
        return ofSize((long) height, (long) width);
    }

    /** By default {@link Fit#STRETCH}. */
    public Images fit(Fit fit) {
        return with("fit", fit.name().toLowerCase(Locale.ROOT));
    }

    /** Scales the shorter side to this before a {@link Fit#CROP}; by default just enough. */
    public Images resize(long shorterSide) {
        return with("resize", shorterSide);
    }

    /** As {@link #resize(long)}. */
    public Images resize(int shorterSide) {
        return resize((long) shorterSide);
    }

    /** By default {@link Interpolation#BILINEAR}. */
    public Images interpolation(Interpolation interpolation) {
        return with("interpolation", interpolation.name().toLowerCase(Locale.ROOT));
    }

    /** With none, an image whose last axis is longer than 4 is refused. */
    public Images inputLayout(InputLayout inputLayout) {
        return with("input_layout", inputLayout.name());
    }

    /** By default those that the images share, or else RGB. */
    public Images channels(Channels channels) {
        return with("channels", channels.name());
    }

    /** Is taken from the values once they lie in 0..1: one number, or one for each channel. */
    public Images mean(double... mean) {
        return with("mean", oneOrAll(mean));
    }

    /** Divides the values after that: one number, or one for each channel. */
    public Images std(double... std) {
        return with("std", oneOrAll(std));
    }

    /** The level from 0 to 255 around a {@link Fit#PAD}: one, or one for each channel. */
    public Images padValue(long... levels) {
        return with("pad_value", oneOrAll(levels));
    }

    /** As {@link #padValue(long...)}. */
    public Images padValue(int... levels) {
        return padValue(Values.longs(levels));
    }

    /**
     * The level from 0 to 255 behind what is transparent: one, or one for each channel. By default
     * white.
     */
    public Images background(long... levels) {
        return with("background", oneOrAll(levels));
    }

    /** As {@link #background(long...)}. */
    public Images background(int... levels) {
        return background(Values.longs(levels));
    }

    /** By default {@link Layout#NCHW}. */
    public Images layout(Layout layout) {
        return with("layout", layout.name());
    }

    /** Writes into a tensor of the result's shape. */
    public Images out(Tensor out) {
        return with("out", out);
    }

    /**
     * Resizes images of any sizes into one float batch.
     *
     * @param images any sequence of image files, {@code BufferedImage}s and uint8 tensors. A file
     *     is turned as its EXIF data says, and what is transparent shows the {@link #background}
     */
    public Tensor batch(Object images) {
        try (Sources sources = new Sources()) {
            boolean channelsFirst = InputLayout.CHW.name().equals(options.get("input_layout"));
            ImageList list = new ImageList(images, channelsFirst, sources);
            Map<String, Object> chosen = new TreeMap<>(options);
            chosen.computeIfAbsent("channels", keyword -> list.channelsWithoutAlpha());
            List<Object> arguments = new ArrayList<>(List.of(list.tensors(), size));
            arguments.addAll(chosen.values());
            String function = "batch_images:" + String.join(",", chosen.keySet());
            return new Tensor(Core.handle(function, arguments.toArray()));
        }
    }

    private Images with(String keyword, Object value) {
        options.put(keyword, value);
        return this;
    }

    private static Object oneOrAll(long[] numbers) {
        return numbers.length == 1 ? (Object) numbers[0] : numbers.clone();
    }

    private static Object oneOrAll(double[] numbers) {
        return numbers.length == 1 ? (Object) numbers[0] : numbers.clone();
    }
}
