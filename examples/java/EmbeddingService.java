import ai.onnxruntime.OrtException;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;

import org.ctensor.Scope;
import org.ctensor.Tensor;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;

/**
 * Serves sentence embeddings on the loopback interface. Compile it with SemanticSearch.java.
 *
 * <p>{@code POST /embed} takes one sentence a line, and gives their vectors as JSON. {@code GET
 * /memory} gives the count and the bytes of the tensors that are open.
 */
@SuppressWarnings("try") // A scope does its work without being named.
public final class EmbeddingService {
    private static final int THREADS = 16;
    private static final int MOST_SENTENCES = 64;
    private static final int MOST_BYTES = 1 << 20;

    private EmbeddingService() {}

    public static void main(String[] arguments) throws IOException, OrtException {
        if (arguments.length != 2) {
            System.err.println("usage: EmbeddingService MODEL_FOLDER PORT");
            System.exit(2);
        }
        SemanticSearch.Encoder encoder = new SemanticSearch.Encoder(Path.of(arguments[0]));
        int port = Integer.parseInt(arguments[1]);
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.createContext("/embed", exchange -> embed(exchange, encoder));
        server.createContext(
                "/memory",
                exchange -> reply(exchange, 200, List.of(Tensor.liveCount(), Tensor.liveBytes())));
        server.setExecutor(Executors.newFixedThreadPool(THREADS));
        server.start();
        System.out.println("listening on port " + server.getAddress().getPort());
    }

    private static void embed(HttpExchange exchange, SemanticSearch.Encoder encoder)
            throws IOException {
        byte[] body = exchange.getRequestBody().readNBytes(MOST_BYTES + 1);
        List<String> sentences = new String(body, StandardCharsets.UTF_8).lines().toList();
        if (sentences.isEmpty() || sentences.size() > MOST_SENTENCES || body.length > MOST_BYTES) {
            reply(exchange, 400, "\"send 1 to " + MOST_SENTENCES + " lines, and at most 1 MiB\"");
            return;
        }
        float[][] vectors;
        // One scope for each request frees all of its tensors, with no help from the collector.
        try (Scope scope = Scope.open()) {
            vectors = encoder.embed(sentences).toArray(float[][].class);
        } catch (OrtException failure) {
            failure.printStackTrace();
            reply(exchange, 500, "\"the model failed\"");
            return;
        }
        reply(exchange, 200, Arrays.deepToString(vectors));
    }

    private static void reply(HttpExchange exchange, int status, Object json) throws IOException {
        byte[] body = json.toString().getBytes(StandardCharsets.UTF_8);
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
