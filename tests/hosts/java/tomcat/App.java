import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.ctensor.Batch;
import org.ctensor.DType;
import org.ctensor.Scope;
import org.ctensor.Tensor;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A web application that leaves behind all it can: a static, garbage and a thread's scope. */
@SuppressWarnings({"serial", "try"})
public final class App extends HttpServlet {
    private static final Tensor WEIGHTS = Tensor.ones(4 << 20).persist();

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        Tensor.ones(3).asByteBuffer();
        CompletableFuture.runAsync(Scope.open()::close, work -> new Thread(work).start()).join();
        try (Scope scope = Scope.open()) {
            Batch batch = Batch.of(Stream.of(new int[] {1}, new int[] {2, 3}), DType.FLOAT32);
            Tensor sum = batch.values().mul(WEIGHTS.get(":2")).sum();
            response.getWriter().print(sum.getInt() + " " + (Tensor.liveBytes() >> 20));
        }
    }
}
