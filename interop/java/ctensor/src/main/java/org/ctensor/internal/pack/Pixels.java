package org.ctensor.internal.pack;

import org.ctensor.DType;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.util.Arrays;

/** Reads the colours that an image shows. It is loaded only for one, as a JVM may have no AWT. */
final class Pixels {
    private static final int FULL = 255;

    private Pixels() {}

    /** Gives uint8: (height, width) for grey, else (height, width, 3) for RGB or 4 for RGBA. */
    static long of(Object bufferedImage, boolean dropsAlpha) {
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
        int channels = model.hasAlpha() && !dropsAlpha ? 4 : isGrey ? 1 : 3;
        byte[][] rows = new byte[image.getHeight()][Math.multiplyExact(width, channels)];
        for (int y = 0; y < rows.length; y++) {
            if (isRgbBytes && channels == model.getNumComponents()) {
                image.getRaster().getDataElements(0, y, width, 1, rows[y]);
            } else if (isGrey) {
                readGrey(image, y, rows[y], channels);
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
        ColorModel model = image.getColorModel();
        boolean isFraction = model.getTransferType() >= DataBuffer.TYPE_FLOAT;
        for (int band = 0; band < (channels == 4 ? 2 : 1); band++) {
            float[] samples =
                    image.getRaster().getSamples(0, y, image.getWidth(), 1, band, (float[]) null);
            float white = isFraction ? 1 : (1L << model.getComponentSize(band)) - 1;
            int first = band == 0 ? 0 : 3;
            int end = band == 0 ? Math.min(channels, 3) : 4;
            for (int x = 0; x < samples.length; x++) {
                int level = Math.max(0, Math.min(FULL, Math.round(samples[x] / white * FULL)));
                for (int channel = first; channel < end; channel++) {
                    row[x * channels + channel] = (byte) level;
                }
            }
        }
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
