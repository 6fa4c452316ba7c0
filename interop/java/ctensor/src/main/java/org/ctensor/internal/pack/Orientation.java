package org.ctensor.internal.pack;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * How the stored pixels of a JPEG, PNG or TIFF file are turned for display: first transposed, then
 * flipped on some axes. ImageIO leaves that undone.
 */
record Orientation(boolean transposes, long... flips) {
    static final Orientation UPRIGHT = new Orientation(false);

    private static final int JPEG_START = 0xFFD8;
    private static final int JPEG_APP1 = 0xFFE1;
    private static final int JPEG_SCAN = 0xFFDA;
    private static final int EXIF = 0x45786966; // "Exif"
    private static final int PNG_START = 0x89504E47;
    private static final int PNG_EXIF = 0x65584966; // "eXIf"
    private static final int TIFF_MAGIC = 42;
    private static final int TIFF_ENTRY_BYTES = 12;
    private static final int ORIENTATION_TAG = 0x0112;

    static Orientation of(byte[] file) {
        try {
            return switch (tagIn(tiffIn(ByteBuffer.wrap(file)))) {
                case 2 -> new Orientation(false, 1);
                case 3 -> new Orientation(false, 0, 1);
                case 4 -> new Orientation(false, 0);
                case 5 -> new Orientation(true);
                case 6 -> new Orientation(true, 1);
                case 7 -> new Orientation(true, 0, 1);
                case 8 -> new Orientation(true, 0);
                default -> UPRIGHT;
            };
        } catch (IndexOutOfBoundsException damagedOrAbsent) {
            // A viewer shows the pixels all the same.
            return UPRIGHT;
        }
    }

    /** EXIF data has the form of a TIFF file. */
    private static ByteBuffer tiffIn(ByteBuffer file) {
        if (file.getChar(0) == JPEG_START) {
            for (int at = 2; file.getChar(at) != JPEG_SCAN; at += 2 + file.getChar(at + 2)) {
                if (file.getChar(at) == JPEG_APP1 && file.getInt(at + 4) == EXIF) {
                    return file.slice(at + 10, file.getChar(at + 2) - 8);
                }
            }
        } else if (file.getInt(0) == PNG_START) {
            for (int at = 8; file.getInt(at) >= 0; at += 12 + file.getInt(at)) {
                if (file.getInt(at + 4) == PNG_EXIF) {
                    return file.slice(at + 8, file.getInt(at));
                }
            }
        }
        return file;
    }

    private static int tagIn(ByteBuffer tiff) {
        tiff.order(tiff.get(0) == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        if (tiff.getChar(2) != TIFF_MAGIC) {
            return 0;
        }
        int directory = tiff.getInt(4);
        for (int entry = 0; entry < tiff.getChar(directory); entry++) {
            int at = directory + 2 + entry * TIFF_ENTRY_BYTES;
            if (tiff.getChar(at) == ORIENTATION_TAG) {
                return tiff.getChar(at + 8);
            }
        }
        return 0;
    }
}
