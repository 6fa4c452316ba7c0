"""Writes Java's DType from the core's table of dtypes."""

from string import Template

from ctensor._runtime import dtypes
from generate.java_primitives import DTYPES

ENUM = Template("""\
import java.util.Locale;

/** The type of a tensor's elements. */
public enum DType {
    // In the order of ct_dtype.
$constants;

    private final int itemSize;
    private final boolean isFloatingPoint;

    DType(int itemSize, boolean isFloatingPoint) {
        this.itemSize = itemSize;
        this.isFloatingPoint = isFloatingPoint;
    }

    /** The bytes of one element. */
    public int itemSize() {
        return itemSize;
    }

    /** Whether this is a floating-point type. */
    public boolean isFloatingPoint() {
        return isFloatingPoint;
    }

    /** The name that PyTorch uses, such as {@code float32}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
""")


def constant(name: str, dtype: dtypes.dtype) -> str:
    in_java = [
        f", and Java's {{@code {primitive}}}" for primitive in DTYPES if DTYPES[primitive] == name.upper()
    ]
    arguments = f"{dtype.itemsize}, {str(dtype.is_floating_point).lower()}"
    return f"    /** PyTorch's {name}{''.join(in_java)}. */\n    {name.upper()}({arguments})"


def source() -> str:
    """The file's text below its package line."""
    return ENUM.substitute(constants=",\n".join(constant(*each) for each in dtypes.BY_NAME.items()))
