package org.ctensor.internal.pack;

import org.ctensor.DType;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;

import javax.imageio.ImageIO;
import javax.imageio.stream.MemoryCacheImageInputStream;

/** Reads the colours that an image shows. It is loaded only for one, as a JVM may have no AWT. */
final class Pixels {
    private static final int FULL = 255;

    private Pixels() {}

    static boolean hasAlpha(Object bufferedImage) {
        return ((BufferedImage) bufferedImage).getColorModel().hasAlpha();
    }

    /** Gives a BufferedImage, or null for a format that ImageIO does not know. */
    static Object decode(byte[] file) throws IOException {
        try {
            return ImageIO.read(new MemoryCacheImageInputStream(new ByteArrayInputStream(file)));
        } catch (RuntimeException onDamagedData) {
            throw new IOException(onDamagedData);
        }
    }

    /**
     * Gives uint8: (height, width) for grey, else (height, width, 3) for RGB or 4 for RGBA. Grey
     * with alpha has 4 too, unless it may keep its 2.
     */
    static long of(Object bufferedImage, boolean keepsGrey) {
        BufferedImage image = (BufferedImage) bufferedImage;
        ColorModel model = image.getColorModel();
        boolean hasPlainSamples =
                model instanceof ComponentColorModel && !model.isAlphaPremultiplied();
        boolean isGrey = hasPlainSamples && model.getColorSpace().getType() == ColorSpace.TYPE_GRAY;
        boolean isRgbBytes =
                hasPlainSamples
                        && model.getColorSpace().isCS_sRGB()
                        && model.getTransferType() == DataBuffer.TYPE_BYTE
                        && model.getPixelSize() == Byte.SIZE * model.getNumComponents();
        int width = image.getWidth();
        int colours = isGrey && (keepsGrey || !model.hasAlpha()) ? 1 : 3;
        int channels = colours + (model.hasAlpha() ? 1 : 0);
        byte[][] rows = new byte[image.getHeight()][Math.multiplyExact(width, channels)];
        for (int y = 0; y < rows.length; y++) {
            if (isRgbBytes && channels == model.getNumComponents()) {
                image.getRaster().getDataElements(0, y, width, 1, rows[y]);
            } else if (isGrey) {
                readGrey(image, y, rows[y], channels);
            } else if (hasPlainSamples && model.getColorSpace().getType() == ColorSpace.TYPE_CMYK) {
                readInks(image, y, rows[y], channels);
            } else {
                readColours(image.getRGB(0, y, width, 1, null, 0, width), rows[y], channels);
            }
        }
        long[] shape =
                Arrays.copyOf(new long[] {rows.length, width, channels}, channels == 1 ? 2 : 3);
        return Packer.rawRows(rows, Primitives.BYTE, DType.UINT8, shape);
    }

    /** From the samples, since getRGB takes grey for linear light, and shows 128 as 188. */
    private static void readGrey(BufferedImage image, int y, byte[] row, int channels) {
        int[] grey = levels(image, y, 0);
        int[] alpha = channels % 2 == 0 ? levels(image, y, 1) : null;
        for (int x = 0; x < grey.length; x++) {
            for (int channel = 0; channel < channels; channel++) {
                boolean isAlpha = alpha != null && channel == channels - 1;
                row[x * channels + channel] = (byte) (isAlpha ? alpha[x] : grey[x]);
            }
        }
    }

    /**
     * As Pillow converts them. getRGB takes what inks leave for linear light, which is too pale.
     */
    private static void readInks(BufferedImage image, int y, byte[] row, int channels) {
        int[] black = levels(image, y, 3);
        for (int channel = 0; channel < channels; channel++) {
            int[] ink = levels(image, y, channel == 3 ? 4 : channel);
            for (int x = 0; x < ink.length; x++) {
                int light = ((FULL - ink[x]) * (FULL - black[x]) + FULL / 2) / FULL;
                row[x * channels + channel] = (byte) (channel == 3 ? ink[x] : light);
            }
        }
    }

    /** One band of one line, from 0 to 255. */
    private static int[] levels(BufferedImage image, int y, int band) {
        ColorModel model = image.getColorModel();
        boolean isFraction = model.getTransferType() >= DataBuffer.TYPE_FLOAT;
        double white = isFraction ? 1 : (1L << model.getComponentSize(band)) - 1;
        double[] samples =
                image.getRaster().getSamples(0, y, image.getWidth(), 1, band, (double[]) null);
        int[] levels = new int[samples.length];
        for (int x = 0; x < samples.length; x++) {
            levels[x] = (int) Math.max(0, Math.min(FULL, Math.round(samples[x] / white * FULL)));
        }
        return levels;
    }

    private static void readColours(int[] argb, byte[] row, int channels) {
        for (int x = 0; x < argb.length; x++) {
            int rgba = Integer.rotateLeft(argb[x], Byte.SIZE);
            for (int channel = 0; channel < channels; channel++) {
                row[x * channels + channel] = (byte) (rgba >>> (24 - Byte.SIZE * channel));
            }
        }
    }
}
