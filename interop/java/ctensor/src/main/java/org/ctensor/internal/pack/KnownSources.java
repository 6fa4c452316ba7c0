package org.ctensor.internal.pack;

import static org.ctensor.internal.pack.SourceTable.Reading.AGAIN;
import static org.ctensor.internal.pack.SourceTable.Reading.COSTLY;
import static org.ctensor.internal.pack.SourceTable.Reading.DRAINED;
import static org.ctensor.internal.pack.SourceTable.Reading.ONCE;

import org.ctensor.DType;
import org.ctensor.internal.ffi.Reflection;
import org.ctensor.internal.memory.Owner;
import org.ctensor.internal.memory.Segments;
import org.ctensor.internal.pack.SourceTable.Reader;
import org.ctensor.internal.pack.SourceTable.Way;

import java.io.File;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.function.Function;
import java.util.stream.BaseStream;
import java.util.stream.Stream;

/**
 * The rows of the {@link SourceTable} that are built in, in their order. docs/java-data.md mirrors
 * them. A library that knows its own shape comes before every interface that it may happen to have.
 */
final class KnownSources {
    private static final String ADD_A_SOURCE = "Tensor.registerSource(type, function) adds a type";
    private static final String SCALA_ITERABLE = "scala.collection.IterableOnce";
    private static final String SCALA_ITERATOR = "scala.collection.Iterator";
    private static final String KOTLIN_SEQUENCE = "kotlin.sequences.Sequence";

    private static final List<String> PRIMITIVES =
            List.of("Float", "Int", "Long", "Double", "Byte", "Short", "Char", "Boolean");

    /** The JDK's other collections are views, of a list that may compute its items. */
    private static final List<String> HOLD_THEIR_ITEMS =
            List.of(
                    ("Array Immutable Linked Vector Stack Tree HashMap EnumMap concurrent."
                                    + " Collections$Copies Collections$Singleton Collections$Empty")
                            .split(" "));

    private static final Set<String> STATE_A_SHAPE =
            Set.of(
                    ("shape getShape rank getRank ndim dims getDims dimensions getDimensions"
                                    + " numDimensions getNumDimensions numRows getNumRows"
                                    + " getRowDimension")
                            .split(" "));

    private static final List<Function<Class<?>, Way>> ROWS =
            List.of(
                    KnownSources::numbers,
                    KnownSources::ownRows,
                    KnownSources::jdkTypes,
                    KnownSources::kotlinUnsigned,
                    JsonSources::wayFor,
                    KnownSources::primitiveLists,
                    KnownSources::matrices,
                    KnownSources::refusedByName,
                    KnownSources::unordered,
                    KnownSources::statingAShape,
                    KnownSources::collections,
                    KnownSources::sequences);

    private KnownSources() {}

    static Way wayFor(Class<?> type) {
        for (Function<Class<?>, Way> row : ROWS) {
            Way way = row.apply(type);
            if (way != null) {
                return way;
            }
        }
        String why = "; pass a number or a row of numbers";
        return refusing(type.getClassLoader() == null ? why : why + ". " + ADD_A_SOURCE, false);
    }

    private static Way numbers(Class<?> type) {
        return Number.class.isAssignableFrom(type)
                ? new Way(AGAIN, (node, sources) -> WideNumbers.plain((Number) node, sources))
                : null;
    }

    private static Way ownRows(Class<?> type) {
        if (type == CoreData.class) {
            return new Way(ONCE, (node, sources) -> sources.rowsOf((CoreData) node));
        }
        return Owner.class.isAssignableFrom(type)
                ? new Way(ONCE, (node, sources) -> sources.rowsOf(sources.held((Owner) node)))
                : null;
    }

    private static Way jdkTypes(Class<?> type) {
        if (Reflection.is(type, "java.sql.Array")) {
            return new Way(ONCE, calling(type, "java.sql.Array", "getArray"));
        } else if (Reflection.is(type, "java.awt.image.BufferedImage")) {
            return new Way(ONCE, (image, sources) -> sources.own(Pixels.of(image, false)));
        } else if (Segments.isSegmentType(type)) {
            return new Way(ONCE, (segment, sources) -> Segments.bytesOf(segment));
        } else if (type == Optional.class) {
            return new Way(AGAIN, (optional, sources) -> ((Optional<?>) optional).orElse(null));
        } else if (Reflection.is(type, "scala.Option")) {
            boolean isSome = Reflection.is(type, "scala.Some");
            return new Way(
                    AGAIN, isSome ? calling(type, "scala.Some", "value") : (none, in) -> null);
        } else if (Map.class.isAssignableFrom(type)) {
            return refusing("; Fields.of() joins records and named columns", false);
        } else if (Path.class.isAssignableFrom(type)
                || File.class.isAssignableFrom(type)
                || CharSequence.class.isAssignableFrom(type)
                || Reflection.is(type, "scala.collection.Map")) {
            return refusing("; pass a number or a row of numbers", false);
        }
        return null;
    }

    private static Way kotlinUnsigned(Class<?> type) {
        String name = type.getName();
        DType dtype =
                switch (name.replace("Array", "")) {
                    case "kotlin.UByte" -> DType.UINT8;
                    case "kotlin.UShort" -> DType.UINT16;
                    case "kotlin.UInt" -> DType.UINT32;
                    case "kotlin.ULong" -> DType.UINT64;
                    default -> null;
                };
        if (dtype == null) {
            return null;
        }
        Reader bits = calling(type, name, "unbox-impl");
        if (name.endsWith("Array")) {
            return new Way(ONCE, (node, in) -> in.own(Packer.rawRow(bits.read(node, in), dtype)));
        }
        return new Way(AGAIN, (node, in) -> WideNumbers.unsigned((Number) bits.read(node, in)));
    }

    private static Way primitiveLists(Class<?> type) {
        for (String name : PRIMITIVES) {
            String lower = name.toLowerCase(Locale.ROOT);
            String fastutil = "it.unimi.dsi.fastutil." + lower + "s." + name;
            if (type.getName().equals(fastutil + "ArrayList")) {
                Accessor elements =
                        Accessor.of(Reflection.method(type, type.getName(), "elements"));
                return new Way(AGAIN, (list, in) -> filledPart(elements.get(list), list), elements);
            } else if (Reflection.is(type, fastutil + "List")) {
                return new Way(COSTLY, calling(type, fastutil + "List", "to" + name + "Array"));
            }
            for (String list :
                    List.of(
                            "org.eclipse.collections.api.list.primitive." + name + "List",
                            "com.carrotsearch.hppc." + name + "IndexedContainer",
                            "com.google.common.primitives.Immutable" + name + "Array")) {
                if (Reflection.is(type, list)) {
                    return new Way(COSTLY, calling(type, list, "toArray"));
                }
            }
        }
        for (String[] wrapper :
                new String[][] {
                    {"scala.collection.immutable.ArraySeq", "unsafeArray"},
                    {"scala.collection.mutable.ArraySeq", "array"}
                }) {
            if (Reflection.is(type, wrapper[0])) {
                return new Way(AGAIN, calling(type, wrapper[0], wrapper[1]));
            }
        }
        return null;
    }

    private static Object filledPart(Object array, Object list) {
        int size = ((List<?>) list).size();
        return Nodes.flatLengthOf(array) == size
                ? array
                : Primitive.ofArray(array.getClass()).wrap(array, size);
    }

    private static Way matrices(Class<?> type) {
        for (String[] reading :
                new String[][] {
                    {"org.apache.spark.ml.linalg.Vector", "toArray"},
                    {"org.apache.spark.ml.linalg.DenseMatrix", "rowIter"},
                    {"org.apache.spark.mllib.linalg.Vector", "toArray"},
                    {"org.apache.spark.mllib.linalg.DenseMatrix", "rowIter"},
                    {"org.apache.commons.math3.linear.ArrayRealVector", "toArray"},
                    {"org.apache.commons.math3.linear.Array2DRowRealMatrix", "getData"},
                    {"org.apache.commons.math3.linear.BlockRealMatrix", "getData"},
                    // Its iterator gives the smallest integer for a missing one.
                    {"tech.tablesaw.columns.Column", "asList"}
                }) {
            if (Reflection.is(type, reading[0])) {
                return new Way(ONCE, calling(type, reading[0], reading[1]));
            }
        }
        return null;
    }

    private static Way refusedByName(Class<?> type) {
        String arrow = "add the module ctensor-arrow";
        for (String[] wayIn :
                new String[][] {
                    {"org.apache.arrow.vector.ValueVector", arrow},
                    {"org.apache.arrow.vector.VectorSchemaRoot", arrow},
                    {"ai.onnxruntime.OnnxTensor", "add the module ctensor-onnxruntime"},
                    {
                        "ai.djl.huggingface.tokenizers.Encoding",
                        "pass its getIds(), or give all the encodings to Fields.of()"
                    },
                    {"org.apache.spark.ml.linalg.SparseMatrix", "pass its toDense()"},
                    {"org.apache.spark.mllib.linalg.SparseMatrix", "pass its toDense()"},
                    {"org.apache.commons.math3.linear.RealMatrix", "pass its getData()"},
                    {"org.apache.commons.math3.linear.RealVector", "pass its toArray()"},
                    {"org.ejml.simple.SimpleMatrix", "pass its toArray2()"},
                    {"org.ejml.data.Matrix", "pass SimpleMatrix.wrap(matrix).toArray2()"},
                    {"no.uib.cipr.matrix.Matrix", "pass Matrices.getArray(matrix)"},
                    {"no.uib.cipr.matrix.Vector", "pass Matrices.getArray(vector)"}
                }) {
            if (Reflection.is(type, wayIn[0])) {
                return refusing("; " + wayIn[1], true);
            }
        }
        return null;
    }

    private static Way unordered(Class<?> type) {
        boolean hasNoOrder =
                PriorityQueue.class.isAssignableFrom(type)
                        || PriorityBlockingQueue.class.isAssignableFrom(type)
                        || Stream.of(
                                        "scala.collection.mutable.PriorityQueue",
                                        "com.google.common.collect.HashMultiset",
                                        "com.google.common.collect.MinMaxPriorityQueue",
                                        "org.eclipse.collections.api.bag.UnsortedBag")
                                .anyMatch(name -> Reflection.is(type, name))
                        || (Reflection.is(type, "scala.collection.Set")
                                && !Reflection.is(type, "scala.collection.SortedSet")
                                && !Reflection.is(type, "scala.collection.immutable.ListSet")
                                && !Reflection.is(type, "scala.collection.mutable.LinkedHashSet"));
        return hasNoOrder ? new Way(AGAIN, (node, sources) -> withoutOrder(node)) : null;
    }

    private static Refusal withoutOrder(Object node) {
        return new Refusal(node, ", which has no order; copy it to a list", false);
    }

    /** Its iterator may well give all elements in one flat row. */
    private static Way statingAShape(Class<?> type) {
        if (type.getClassLoader() == null || type.isRecord() && !isIterable(type)) {
            return null;
        }
        Stream<String> members =
                Stream.concat(
                        Arrays.stream(type.getMethods())
                                .filter(method -> method.getParameterCount() == 0)
                                .map(Method::getName),
                        Arrays.stream(type.getFields()).map(field -> field.getName()));
        return members.anyMatch(STATE_A_SHAPE::contains)
                ? refusing(", which has a shape of its own; " + ADD_A_SOURCE, isIterable(type))
                : null;
    }

    static boolean isIterable(Class<?> type) {
        return Iterable.class.isAssignableFrom(type) || Reflection.is(type, SCALA_ITERABLE);
    }

    private static Way collections(Class<?> type) {
        if (!Collection.class.isAssignableFrom(type)) {
            return null;
        }
        boolean holdsItsItems =
                HOLD_THEIR_ITEMS.stream()
                        .anyMatch(it -> type.getName().startsWith("java.util." + it));
        // A snapshot is linear for a linked list, and atomic for a concurrent one.
        Reader reader =
                holdsItsItems
                        ? (node, sources) -> ((Collection<?>) node).toArray()
                        : (node, sources) -> Drain.Items.of((Collection<?>) node);
        Reader ofSet =
                (node, sources) ->
                        ((Set<?>) node).spliterator().hasCharacteristics(Spliterator.ORDERED)
                                ? reader.read(node, sources)
                                : withoutOrder(node);
        return new Way(
                holdsItsItems ? AGAIN : DRAINED, Set.class.isAssignableFrom(type) ? ofSet : reader);
    }

    private static Way sequences(Class<?> type) {
        Reader iterator;
        if (BaseStream.class.isAssignableFrom(type)) {
            return new Way(DRAINED, (node, in) -> Drain.Items.of((BaseStream<?, ?>) node));
        } else if (Iterable.class.isAssignableFrom(type)) {
            iterator = (node, sources) -> ((Iterable<?>) node).iterator();
        } else if (Iterator.class.isAssignableFrom(type)) {
            iterator = (node, sources) -> node;
        } else if (Reflection.is(type, KOTLIN_SEQUENCE)) {
            iterator = calling(type, KOTLIN_SEQUENCE, "iterator");
        } else if (Reflection.is(type, SCALA_ITERABLE)) {
            Reader ofScala = calling(type, SCALA_ITERABLE, "iterator");
            iterator = (node, sources) -> fromScala(ofScala.read(node, sources));
        } else {
            return null;
        }
        if (Reflection.is(type, "scala.collection.StrictOptimizedIterableOps")) {
            return new Way(ONCE, (node, in) -> arrayOf((Iterator<?>) iterator.read(node, in)));
        }
        return new Way(
                DRAINED,
                (node, in) ->
                        new Drain.Items(
                                Spliterators.spliteratorUnknownSize(
                                        (Iterator<?>) iterator.read(node, in), 0),
                                false));
    }

    static Object[] arrayOf(Iterator<?> iterator) {
        List<Object> items = new ArrayList<>();
        iterator.forEachRemaining(items::add);
        return items.toArray();
    }

    private static Iterator<Object> fromScala(Object iterator) {
        Method hasNext = Reflection.method(iterator.getClass(), SCALA_ITERATOR, "hasNext");
        Method next = Reflection.method(iterator.getClass(), SCALA_ITERATOR, "next");
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return (Boolean) Reflection.call(hasNext, iterator);
            }

            @Override
            public Object next() {
                return Reflection.call(next, iterator);
            }
        };
    }

    /** Calls a method of a public supertype. */
    static Reader calling(Class<?> type, String supertype, String name) {
        Method method = Reflection.method(type, supertype, name);
        return (node, sources) -> Reflection.call(method, node);
    }

    static Way refusing(String why, boolean isArray) {
        return new Way(AGAIN, (node, sources) -> new Refusal(node, why, isArray));
    }
}
