"""Writes the packer's inner loops once for each of Java's primitive types, which generics cannot span."""

from string import Template

# The common ones come first, since a type is found by a linear search.
DTYPES = {
    "float": "FLOAT32",
    "int": "INT32",
    "long": "INT64",
    "double": "FLOAT64",
    "byte": "INT8",
    "short": "INT16",
    "char": "UINT16",
    "boolean": "BOOL",
}
BOXES = {"int": "Integer", "char": "Character"}
# There is no BooleanBuffer.
BOOLEAN = {
    "Buffer": "ByteBuffer",
    "view": "bytes",
    "wrap": "Arrays.copyOf((boolean[]) array, length)",
    "encode": "byteOf",
    "decode": " != 0",
    "put": "putBooleans((ByteBuffer) target, index, (boolean[]) array, from, count);",
    "get": "getBooleans((ByteBuffer) source, index, (boolean[]) array, from, count);",
}

PRIMITIVE = Template("""
    public static final Primitive $NAME = new Of$Name();

    private static final class Of$Name extends Primitive {
        Of$Name() {
            super($id, DType.$dtype, $type[].class, $Box.class);
        }

        @Override
        Object newArray(int length) {
            return new $type[length];
        }

        @Override
        Object copyOf(Object array) {
            return (($type[]) array).clone();
        }

        @Override
        Object wrap(Object array, int length) {
            return $wrap;
        }

        @Override
        public Buffer view(ByteBuffer bytes) {
            return $view;
        }

        @Override
        void put(Buffer target, int index, Object array, int from, int count) {
            $put
        }

        @Override
        void get(Buffer source, int index, Object array, int from, int count) {
            $get
        }

        @Override
        void transfer(Buffer target, int index, Buffer source, int from, int count) {
            (($Buffer) target).put(index, ($Buffer) source, from, count);
        }

        @Override
        int unbox(Buffer target, int index, Object[] items, int from, int to) {
            $Buffer buffer = ($Buffer) target;
            for (int i = from; i < to; i++) {
                if (!(items[i] instanceof $Box box)) {
                    return i;
                }
                buffer.put(index++, $encode(box));
            }
            return to;
        }

        @Override
        int unbox(Buffer target, int index, ArrayList<?> items, int from, int to) {
            $Buffer buffer = ($Buffer) target;
            for (int i = from; i < to; i++) {
                if (!(items.get(i) instanceof $Box box)) {
                    return i;
                }
                buffer.put(index++, $encode(box));
            }
            return to;
        }

        // For up to four elements, plain moves beat both a loop and a bulk copy.

        @Override
        int join(Buffer target, int index, Object[] rows, int from, int to, int width) {
            $Buffer buffer = ($Buffer) target;
            // Each call is inlined into a loop of its own, without the tests of the width.
            return switch (width) {
                case 1 -> joinRows(buffer, index, rows, from, to, 1);
                case 2 -> joinRows(buffer, index, rows, from, to, 2);
                case 3 -> joinRows(buffer, index, rows, from, to, 3);
                case 4 -> joinRows(buffer, index, rows, from, to, 4);
                case 5, 6, 7, 8 -> joinHalves(buffer, index, rows, from, to, width);
                default -> joinRows(buffer, index, rows, from, to, width);
            };
        }

        /** The halves may overlap. A bulk copy is as fast only if the JIT inlines it. */
        private int joinHalves($Buffer buffer, int index, Object[] rows, int from, int to, int width) {
            int back = width - 4;
            for (int i = from; i < to; i++, index += width) {
                if (!(rows[i] instanceof $type[] row) || row.length != width) {
                    return i;
                }
                buffer.put(index, $encode(row[0]));
                buffer.put(index + 1, $encode(row[1]));
                buffer.put(index + 2, $encode(row[2]));
                buffer.put(index + 3, $encode(row[3]));
                buffer.put(index + back, $encode(row[back]));
                buffer.put(index + back + 1, $encode(row[back + 1]));
                buffer.put(index + back + 2, $encode(row[back + 2]));
                buffer.put(index + back + 3, $encode(row[back + 3]));
            }
            return to;
        }

        private int joinRows($Buffer buffer, int index, Object[] rows, int from, int to, int width) {
            for (int i = from; i < to; i++, index += width) {
                if (!(rows[i] instanceof $type[] row) || row.length != width) {
                    return i;
                }
                if (width > 4) {
                    put(buffer, index, row, 0, width);
                    continue;
                }
                buffer.put(index, $encode(row[0]));
                if (width > 1) buffer.put(index + 1, $encode(row[1]));
                if (width > 2) buffer.put(index + 2, $encode(row[2]));
                if (width > 3) buffer.put(index + 3, $encode(row[3]));
            }
            return to;
        }

        @Override
        void cut(Buffer source, int index, Object[] rows, int from, int to, int width) {
            $Buffer buffer = ($Buffer) source;
            $type[][] target = ($type[][]) rows;
            for (int i = from; i < to; i++, index += width) {
                $type[] row = new $type[width];
                if (width > 4) {
                    get(buffer, index, row, 0, width);
                } else {
                    row[0] = buffer.get(index)$decode;
                    if (width > 1) row[1] = buffer.get(index + 1)$decode;
                    if (width > 2) row[2] = buffer.get(index + 2)$decode;
                    if (width > 3) row[3] = buffer.get(index + 3)$decode;
                }
                target[i] = row;
            }
        }

        @Override
        int joinShort(long address, Object[] rows, int from, int to, int width) {
            int bytes = width << sizeBits;
            int i = from;
            // Rows of a declared type need no test of their own, so more are fetched at a time.
            if (rows instanceof $type[][] typed) {
                for ($type[] row; i < to && (row = typed[i]) != null && row.length == width; i++) {
                    ShortRows.put(address, row, bytes);
                    address += bytes;
                }
                return i;
            }
            for (; i < to && rows[i] instanceof $type[] row && row.length == width; i++) {
                ShortRows.put(address, row, bytes);
                address += bytes;
            }
            return i;
        }

        @Override
        void cutShort(long address, Object[] rows, int from, int to, int width) {
            int bytes = width << sizeBits;
            $type[][] target = ($type[][]) rows;
            for (int i = from; i < to; i++, address += bytes) {
                $type[] row = new $type[width];
                ShortRows.get(address, row, bytes);
                target[i] = row;
            }
        }
    }
""")


def primitive(position: int, name: str) -> str:
    title = name.title()
    words = {"id": position, "type": name, "NAME": name.upper(), "Name": title, "dtype": DTYPES[name]}
    words |= {"Box": BOXES.get(name, title), "Buffer": f"{title}Buffer", "encode": "", "decode": ""}
    words |= {
        "view": "bytes" if name == "byte" else f"bytes.as{title}Buffer()",
        "wrap": f"{title}Buffer.wrap(({name}[]) array, 0, length)",
        "put": f"(({title}Buffer) target).put(index, ({name}[]) array, from, count);",
        "get": f"(({title}Buffer) source).get(index, ({name}[]) array, from, count);",
    }
    return PRIMITIVE.substitute(words | BOOLEAN if name == "boolean" else words)


def source() -> str:
    """The file's text below its package line."""
    return (
        "import java.nio.*;\nimport java.util.*;\nimport org.ctensor.DType;\n\n"
        "/** The eight primitive types. */\npublic final class Primitives {\n"
        "    private Primitives() {}\n"
        + "".join(primitive(position, name) for position, name in enumerate(DTYPES))
        + f"\n    public static final Primitive[] ALL = {{{', '.join(map(str.upper, DTYPES))}}};\n}}\n"
    )
