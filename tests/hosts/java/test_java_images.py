"""Image files through Java's `batchImages`, against what Pillow shows of them."""

import subprocess
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

JAR = Path(__file__).parents[3] / "src/ctensor/interop/_lib/ctensor.jar"
PROGRAM = """
import java.nio.file.Path;
import java.util.List;
import org.ctensor.*;

public class Show {
    public static void main(String[] arguments) {
        for (int at = 0; at < arguments.length; at += 3) {
            long height = Long.parseLong(arguments[at + 1]), width = Long.parseLong(arguments[at + 2]);
            Images whole = Images.ofSize(height, width);
            whole.layout(Images.Layout.NHWC).channels(Images.Channels.RGB);
            TensorFiles.save(whole.batch(List.of(Path.of(arguments[at]))), Path.of(arguments[at] + ".npy"));
        }
    }
}
"""


def write_samples(folder):
    rows, columns = np.mgrid[:24, :40]
    bands = np.stack([rows * 10, columns * 6, 250 - rows * 3 - columns * 4, rows + columns * 5], -1)
    rgba = Image.fromarray(bands.astype(np.uint8))
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        for suffix in "jpg", "png", "tiff":
            rgba.convert("RGB").save(folder / f"turned{orientation}.{suffix}", exif=exif, subsampling=0)
    rgba.save(folder / "transparent.png")
    rgba.convert("LA").save(folder / "grey_transparent.png")
    rgba.convert("RGB").quantize(16).save(folder / "palette.gif", transparency=3)
    Image.frombytes("CMYK", rgba.size, rgba.tobytes()).save(folder / "inks.jpg", quality=95)
    Image.fromarray((rows * 2000 + columns * 400).astype(np.uint16)).save(folder / "deep.png")


def shown(path):
    image = ImageOps.exif_transpose(Image.open(path))
    if image.mode == "I;16":
        image = Image.fromarray(((np.asarray(image, np.int32) + 128) // 257).astype(np.uint8))
    white = Image.new("RGBA", image.size, "white")
    return np.asarray(Image.alpha_composite(white, image.convert("RGBA")).convert("RGB"))


def test_a_file_gives_what_pillow_shows(tmp_path):
    write_samples(tmp_path)
    expected = {path: shown(path) for path in sorted(tmp_path.iterdir())}
    (tmp_path / "Show.java").write_text(PROGRAM)
    arguments = [str(part) for path, pixels in expected.items() for part in (path, *pixels.shape[:2])]
    subprocess.run(["java", "-cp", JAR, tmp_path / "Show.java", *arguments], check=True)
    for path, pixels in expected.items():
        # Decoders of JPEG may round otherwise.
        tolerance = 2.01 if path.suffix == ".jpg" else 1.01
        np.testing.assert_allclose(np.load(f"{path}.npy")[0] * 255, pixels, atol=tolerance, err_msg=path.name)
