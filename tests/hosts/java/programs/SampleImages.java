import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import javax.imageio.ImageIO;

/** Fills a folder with plain grey and red images of many BufferedImage types. */
final class SampleImages {
    public static void main(String[] arguments) throws IOException {
        Path grey = Files.createDirectories(Path.of(arguments[0], "grey"));
        Path red = Files.createDirectories(Path.of(arguments[0], "red"));
        for (int type = BufferedImage.TYPE_INT_RGB;
                type <= BufferedImage.TYPE_BYTE_INDEXED;
                type++) {
            if (type == BufferedImage.TYPE_BYTE_GRAY || type == BufferedImage.TYPE_USHORT_GRAY) {
                write(type, Color.GRAY, "png", grey);
            } else if (type != BufferedImage.TYPE_BYTE_BINARY) {
                write(type, Color.RED, "png", red);
            }
        }
        write(BufferedImage.TYPE_BYTE_GRAY, Color.GRAY, "jpg", grey);
        write(BufferedImage.TYPE_INT_RGB, Color.RED, "jpeg", red);
    }

    private static void write(int type, Color colour, String format, Path folder)
            throws IOException {
        BufferedImage image = new BufferedImage(30 + type, 300 - type, type);
        Graphics2D canvas = image.createGraphics();
        canvas.setColor(colour);
        canvas.fillRect(0, 0, image.getWidth(), image.getHeight());
        if (!ImageIO.write(image, format, folder.resolve(type + "." + format).toFile())) {
            throw new IOException("no " + format + " writer takes type " + type);
        }
    }
}
