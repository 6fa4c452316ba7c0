package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.util.List;
import java.util.stream.Stream;

class ImagesTest extends ScopedTest {
    private static final Color ORANGE = new Color(255, 102, 0);

    /** Black, with a square of the colour in the middle of three. */
    private static BufferedImage stripe(int type, Color colour) {
        BufferedImage image = new BufferedImage(30, 10, type);
        Graphics2D canvas = image.createGraphics();
        canvas.setColor(Color.BLACK);
        canvas.fillRect(0, 0, 30, 10);
        canvas.setColor(colour);
        canvas.fillRect(10, 0, 10, 10);
        return image;
    }

    private static void assertNear(float[] expected, Tensor tensor) {
        assertArrayEquals(expected, tensor.flatten().toArray(float[].class), 0.02f);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, BufferedImage.TYPE_BYTE_INDEXED})
    void everyColourTypeGivesWhatItShows(int type) {
        BufferedImage image = stripe(type, ORANGE);
        Tensor pixels = Tensor.of(image.getSubimage(9, 0, 2, 1));
        assertArrayEquals(
                new long[] {1, 2, image.getColorModel().hasAlpha() ? 4 : 3}, pixels.shape());
        assertNear(new float[] {0, 0, 0, 1, 0.4f, 0}, pixels.get("..., :3").div(255));
    }

    @ParameterizedTest
    @ValueSource(ints = {BufferedImage.TYPE_BYTE_GRAY, BufferedImage.TYPE_USHORT_GRAY})
    void greyKeepsItsLevel(int type) {
        assertEquals(128, Tensor.of(stripe(type, Color.GRAY)).getInt(0, 15));
    }

    @Test
    void twoNumbersAreAHeightAndAWidth() {
        List<BufferedImage> images = List.of(stripe(BufferedImage.TYPE_INT_RGB, ORANGE));
        assertArrayEquals(new long[] {1, 3, 4, 6}, Tensor.batchImages(images, 4, 6).shape());
        assertArrayEquals(new long[] {1, 3, 4, 4}, Tensor.batchImages(images, 4).shape());
    }

    @Test
    void whatIsTransparentShowsTheBackground() {
        List<BufferedImage> clear = List.of(new BufferedImage(2, 2, BufferedImage.TYPE_INT_ARGB));
        assertNear(new float[] {1, 1, 1}, Images.ofSize(1).batch(clear));
        assertNear(new float[] {0, 0.4f, 1}, Images.ofSize(1).background(0, 102, 255).batch(clear));
    }

    @Test
    void bytesAreLevelsAndOneImageIsNoBatch() {
        byte[][][] image = {{{-1, 0, -52}}, {{-1, 0, -52}}};
        assertNear(new float[] {1, 0, 0.8f}, Tensor.batchImages(List.of((Object) image), 1));
        assertNear(new float[] {1, 0, 0.8f}, Tensor.batchImages(Tensor.of(image).unsqueeze(0), 1));
        assertRefused(ShapeException.class, "one image", () -> Tensor.batchImages(image, 1));
        BufferedImage lone = stripe(BufferedImage.TYPE_INT_RGB, ORANGE);
        assertRefused(
                IllegalArgumentException.class, "pass a list", () -> Tensor.batchImages(lone, 1));
    }

    @Test
    void theOptionsReachTheCore() {
        BufferedImage colour = stripe(BufferedImage.TYPE_INT_ARGB, ORANGE);
        List<BufferedImage> mixed =
                List.of(colour, stripe(BufferedImage.TYPE_BYTE_GRAY, Color.GRAY));
        Images crop = Images.ofSize(2).fit(Images.Fit.CROP).resize(10).layout(Images.Layout.NHWC);
        assertNear(new float[] {1, 0.4f, 0, 0.5f, 0.5f, 0.5f}, crop.batch(mixed).get(":, 0, 0"));
        crop.channels(Images.Channels.BGR).interpolation(Images.Interpolation.BICUBIC);
        assertNear(
                new float[] {-1, -0.2f, 4},
                crop.mean(0.5).std(0.5, 0.5, 0.125).batch(mixed).get(0, 0, 0));

        Images planar =
                Images.ofSize(2)
                        .fit(Images.Fit.CROP)
                        .resize(10)
                        .inputLayout(Images.InputLayout.CHW);
        assertNear(new float[] {1, 0.4f, 0}, planar.batch(Stream.of(colour)).get("0, :, 0, 0"));

        assertRefused(
                IllegalArgumentException.class,
                "Fit.CROP",
                () -> Images.ofSize(2).resize(3).batch(mixed));

        Tensor white = Tensor.full(new long[] {1, 2, 6}, 255, DType.UINT8);
        Tensor out = Tensor.empty(1, 1, 3, 3);
        Images boxed = Images.ofSize(3).fit(Images.Fit.PAD).inputLayout(Images.InputLayout.CHW);
        boxed.padValue(0).out(out).batch(List.of(white));
        assertNear(new float[] {0, 1, 0}, out.get("0, 0, :, 1"));
    }
}
