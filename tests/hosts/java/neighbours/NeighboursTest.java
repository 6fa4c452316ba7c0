import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.primitives.ImmutableLongArray;
import com.google.common.primitives.Ints;
import com.google.common.primitives.UnsignedLong;
import com.google.gson.JsonParser;
import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.SourceCodeInfo;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongList;

import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.commons.math3.fraction.BigFraction;
import org.apache.commons.math3.fraction.Fraction;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.OpenMapRealMatrix;
import org.apache.spark.ml.linalg.Matrices;
import org.apache.spark.ml.linalg.Vectors;
import org.bson.types.Decimal128;
import org.ctensor.Batch;
import org.ctensor.DType;
import org.ctensor.Fields;
import org.ctensor.Scope;
import org.ctensor.Tensor;
import org.eclipse.collections.impl.factory.primitive.FloatLists;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.RoaringBitmap;
import org.tensorflow.ndarray.StdArrays;

import scala.jdk.javaapi.CollectionConverters;

import tech.tablesaw.api.DoubleColumn;
import tech.tablesaw.api.IntColumn;
import tech.tablesaw.api.Table;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Other libraries' objects give what their own library says they hold, or name the way in. */
final class NeighboursTest {
    private static final long ODD = (1L << 53) + 1;
    private static final double[][] GRID = {{1, 2, 3}, {4, 0, 6}};

    private final Scope scope = Scope.open();

    @AfterEach
    void nothingLeaks() {
        scope.close();
        assertEquals(0, Tensor.liveCount());
    }

    /** By itself, inside a list and from a stream, with the array's type and shape. */
    private static void assertReadAs(Object own, Object neighbour) {
        Object[] twice = (Object[]) Array.newInstance(own.getClass(), 2);
        twice[0] = twice[1] = own;
        assertArrayEquals(new Object[] {own}, new Object[] {Tensor.of(neighbour).toArray()});
        assertArrayEquals(twice, (Object[]) Tensor.of(List.of(neighbour, neighbour)).toArray());
        Batch lazy = Batch.of(Stream.of(neighbour, neighbour));
        assertArrayEquals(twice, (Object[]) lazy.values().toArray());
    }

    private static void assertRefused(String wayIn, Object neighbour) {
        for (Object data : List.of(neighbour, List.of(neighbour))) {
            String message =
                    assertThrows(IllegalArgumentException.class, () -> Tensor.of(data))
                            .getMessage();
            assertTrue(message.contains(wayIn), message);
        }
    }

    @Test
    void jdbcArraysAndDecimals() throws SQLException {
        String query =
                "select array[1, 2], array[array[1.5, 2], array[3, 4.25]], array[7, null],"
                        + " cast(9007199254740993 as decimal(20))";
        try (Connection database = DriverManager.getConnection("jdbc:h2:mem:");
                ResultSet row = database.createStatement().executeQuery(query)) {
            row.next();
            assertReadAs(new int[] {1, 2}, row.getArray(1));
            assertReadAs(new double[][] {{1.5, 2}, {3, 4.25}}, row.getArray(2));
            assertArrayEquals(
                    new int[] {7, -1}, (int[]) Tensor.of(row.getArray(3), null, -1).toArray());
            assertEquals(row.getLong(4), Tensor.of(row.getObject(4), DType.INT64).getLong());
        }
    }

    /** Java has no name for the method that boxes a value class. */
    private static Object kotlin(String type, Class<?> bits, Object value)
            throws ReflectiveOperationException {
        return Class.forName("kotlin." + type).getMethod("box-impl", bits).invoke(null, value);
    }

    @Test
    void kotlinsUnsignedArraysRangesAndSequences() throws ReflectiveOperationException {
        Object ints = kotlin("UIntArray", int[].class, new int[] {-1, 2});
        assertEquals(DType.UINT32, Tensor.of(ints).dtype());
        assertReadAs(new long[] {4294967295L, 2}, ints);
        assertEquals(255, Tensor.of(kotlin("UByteArray", byte[].class, new byte[] {-1})).getInt(0));
        assertReadAs(new char[] {65535}, kotlin("UShortArray", short[].class, new short[] {-1}));
        assertEquals(
                0x1p63,
                Tensor.of(kotlin("ULongArray", long[].class, new long[] {1L << 63})).getDouble(0));
        assertReadAs(new long[] {4294967295L}, List.of(kotlin("UInt", int.class, -1)));
        assertEquals(
                0x1p63, Tensor.of(kotlin("ULong", long.class, 1L << 63), DType.UINT64).getDouble());
        assertReadAs(new int[] {3, 4, 5}, new kotlin.ranges.IntRange(3, 5));
        assertReadAs(new int[] {3, 4}, kotlin.sequences.SequencesKt.sequenceOf(3, 4));
    }

    @Test
    void scalasCollections() {
        scala.collection.mutable.Buffer<Integer> numbers =
                CollectionConverters.asScala(List.of(1, 2));
        assertReadAs(new int[] {1, 2}, numbers.toList());
        assertReadAs(new int[] {1, 2}, numbers.toVector());
        assertReadAs(new int[] {1, 2}, numbers.view());
        assertReadAs(
                new float[] {1, 2},
                new scala.collection.immutable.ArraySeq.ofFloat(new float[] {1, 2}));
        assertEquals(ODD, Tensor.of(scala.math.BigInt.apply(ODD)).getLong());
        assertEquals(DType.FLOAT64, Tensor.of(scala.math.BigDecimal.exact(2L)).dtype());
        assertEquals(ODD, Tensor.of(scala.math.BigDecimal.exact(ODD), DType.INT64).getLong());
        assertRefused("no order", numbers.toSet());
        List<Object> options = List.of(scala.Option.apply(1), scala.Option.empty());
        assertArrayEquals(new int[] {1, -1}, (int[]) Tensor.of(options, null, -1).toArray());
    }

    @Test
    void guava() {
        int[] buffer = new int[1];
        List<int[]> view =
                Lists.transform(
                        List.of(1, 2),
                        number -> {
                            buffer[0] = number;
                            return buffer;
                        });
        assertReadAs(new int[][] {{1}, {2}}, view);
        assertReadAs(new int[][] {{1, 2}, {3, 4}}, Lists.partition(Ints.asList(1, 2, 3, 4), 2));
        assertReadAs(new float[] {1, 2}, ImmutableList.of(1f, 2f));
        ImmutableLongArray part = ImmutableLongArray.of(1, ODD, 3).subArray(1, 3);
        assertReadAs(part.toArray(), part);
        assertEquals(
                -1, Tensor.of(UnsignedLong.MAX_VALUE, DType.UINT64).view(DType.INT64).getLong());
        assertRefused("no order", HashMultiset.create(List.of(1, 2)));
    }

    @Test
    void collectionsOfPrimitives() {
        IntArrayList roomy = new IntArrayList(100);
        roomy.addAll(List.of(1, 2, 3));
        assertReadAs(roomy.toIntArray(), roomy);
        assertReadAs(new int[] {2, 3}, roomy.subList(1, 3));
        assertReadAs(GRID[0], DoubleArrayList.wrap(GRID[0]));
        assertReadAs(new long[] {ODD, 2}, LongList.of(ODD, 2));
        assertRefused("no order", new IntOpenHashSet(roomy));
        assertReadAs(new float[] {1, 2}, FloatLists.immutable.of(1, 2));
        assertReadAs(new int[] {1, 2}, com.carrotsearch.hppc.IntArrayList.from(1, 2));
        org.agrona.collections.IntArrayList agrona = new org.agrona.collections.IntArrayList();
        agrona.addInt(5);
        assertReadAs(agrona.toIntArray(), agrona);
        RoaringBitmap bitmap = RoaringBitmap.bitmapOf(70000, 3);
        assertReadAs(bitmap.toArray(), bitmap);
    }

    @Test
    void protobuf() {
        var message = SourceCodeInfo.Location.newBuilder().addPath(4).addPath(5).build();
        assertReadAs(new int[] {4, 5}, message.getPathList());
        ByteString bytes = ByteString.copyFrom(new byte[] {-1, 2});
        assertReadAs(bytes.toByteArray(), bytes);
    }

    interface Parser {
        Object parse(String json) throws Exception;
    }

    static Stream<Parser> parsers() {
        return Stream.of(
                new ObjectMapper()::readTree,
                new tools.jackson.databind.ObjectMapper()::readTree,
                JsonParser::parseString,
                org.json.JSONArray::new,
                json -> jakarta.json.Json.createReader(new StringReader(json)).readValue(),
                kotlinx.serialization.json.Json.Default::parseToJsonElement);
    }

    @ParameterizedTest
    @MethodSource("parsers")
    void jsonTrees(Parser json) throws Exception {
        assertReadAs(new long[][] {{1, ODD}, {3, 4}}, json.parse("[[1, " + ODD + "], [3, 4]]"));
        assertReadAs(new double[][] {{0.1, 2.5}, {3, 1e-7}}, json.parse("[[0.1, 2.5], [3, 1e-7]]"));
        assertReadAs(new double[] {1, 2}, json.parse("[1.0, 2.0]"));
        assertReadAs(new boolean[] {true, false}, json.parse("[true, false]"));
        Batch holed = Batch.builder().nullValue(-1).of(json.parse("[[1, null], null, []]"));
        assertArrayEquals(
                new long[][] {{1, -1}, {0, 0}, {0, 0}}, holed.values().toArray(long[][].class));
        assertRefused("[1] is null", json.parse("[1, null]"));
        assertRefused("[1] is a", json.parse("[1, \"2\"]"));
        assertRefused("[0] is a", json.parse("[{\"a\": 1}]"));
        assertRefused("[1] is a number", json.parse("[[], 2]"));
    }

    @Test
    void otherLibrariesNumbers() {
        assertEquals(ODD, Tensor.of(new Decimal128(new BigDecimal(ODD)), DType.INT64).getLong());
        assertEquals(ODD, Tensor.of(new BigFraction(ODD), DType.INT64).getLong());
        assertReadAs(new double[] {1 / 3.0}, List.of(new Fraction(1, 3)));
    }

    @Test
    void matricesAndVectors() {
        var sparse = Vectors.sparse(4, new int[] {2}, new double[] {7});
        assertReadAs(sparse.toArray(), sparse);
        assertReadAs(GRID[0], Vectors.dense(GRID[0]));
        var byColumn = Matrices.dense(2, 3, new double[] {1, 4, 2, 0, 3, 6});
        assertReadAs(GRID, byColumn);
        assertReadAs(new double[][] {{1, 4}, {2, 0}, {3, 6}}, byColumn.transpose());
        assertRefused("toDense()", byColumn.toSparse());
        assertReadAs(GRID, byColumn.toSparse().toDense());

        assertReadAs(GRID, MatrixUtils.createRealMatrix(GRID));
        assertReadAs(GRID[0], MatrixUtils.createRealVector(GRID[0]));
        assertRefused("getData()", new OpenMapRealMatrix(2, 2));
        assertRefused("toArray2()", new SimpleMatrix(GRID));
        DMatrixSparseCSC compressed = new DMatrixSparseCSC(1, 2);
        compressed.set(0, 1, 5);
        assertRefused("SimpleMatrix.wrap", compressed);
        assertReadAs(new double[][] {{0, 5}}, SimpleMatrix.wrap(compressed).toArray2());
        var mtj = new no.uib.cipr.matrix.DenseMatrix(GRID);
        assertRefused("Matrices.getArray", mtj);
        assertReadAs(GRID, no.uib.cipr.matrix.Matrices.getArray(mtj));
        assertRefused("registerSource", StdArrays.ndCopyOf(GRID));

        assertRefused("registerSource", new Jama.Matrix(GRID));
        Tensor.registerSource(Jama.Matrix.class, Jama.Matrix::getArray);
        assertReadAs(GRID, new Jama.Matrix(GRID));
    }

    @Test
    void tablesawsColumnsKeepTheirMissingValues() {
        IntColumn ints = IntColumn.create("ints", 1).appendMissing().append(2);
        assertArrayEquals(new int[] {-1, -1, 2}, (int[]) Tensor.of(ints, null, -1).toArray());
        DoubleColumn doubles = DoubleColumn.create("doubles", GRID[0]);
        assertReadAs(doubles.asDoubleArray(), doubles);
        assertRefused("shape of its own", Table.create(doubles));
    }

    @Test
    void aTokenizersResultsAreFields() throws IOException {
        String vocabulary =
                """
                {"pre_tokenizer": {"type": "Whitespace"},
                 "model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0, "a": 1, "b": 2}}}
                """;
        var json = new ByteArrayInputStream(vocabulary.getBytes(StandardCharsets.UTF_8));
        try (var tokenizer = HuggingFaceTokenizer.newInstance(json, Map.of("padding", "false"))) {
            assertRefused("getIds()", tokenizer.encode("a"));
            Fields tokens = Fields.of(tokenizer.batchEncode(List.of("b", "a b")));
            assertArrayEquals(
                    new long[][] {{2, 0}, {1, 2}}, (long[][]) tokens.get("inputIds").toArray());
            assertArrayEquals(
                    new long[][] {{1, 0}, {1, 1}},
                    (long[][]) tokens.get("attentionMask").toArray());
        }
    }

    @Test
    void scalasTuplesAndMapsAreRecords() {
        Fields pairs = Fields.of(List.of(new scala.Tuple2$mcII$sp(1, 2)));
        assertEquals(List.of("_1", "_2"), pairs.names());
        assertEquals(2, pairs.get("_2").getInt(0));
        assertEquals(
                7,
                Fields.of(List.of(CollectionConverters.asScala(Map.of("x", 7))))
                        .get("x")
                        .getInt(0));
    }

    @Test
    void anArrowVectorNamesItsModule() {
        try (RootAllocator memory = new RootAllocator();
                IntVector ints = new IntVector("ints", memory);
                ListVector lists = ListVector.empty("lists", memory)) {
            ints.setSafe(0, 7);
            ints.setValueCount(1);
            assertRefused("ctensor-arrow", ints);
            assertRefused("ctensor-arrow", lists);
        }
    }
}
