package app;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs {@link Main} in two class loaders at once, each over the jars that the arguments name. */
public final class TwoLoaders {
    public static void main(String[] arguments) throws Exception {
        URL[] jars = new URL[arguments.length];
        for (int i = 0; i < jars.length; i++) {
            jars[i] = Path.of(arguments[i]).toUri().toURL();
        }
        CyclicBarrier together = new CyclicBarrier(2);
        Callable<Object> job =
                () -> {
                    Class<?> main = new URLClassLoader(jars, null).loadClass("app.Main");
                    together.await();
                    return main.getMethod("main", String[].class)
                            .invoke(null, (Object) new String[0]);
                };
        ExecutorService threads = Executors.newCachedThreadPool();
        Future<Object> first = threads.submit(job);
        Future<Object> second = threads.submit(job);
        threads.shutdown();
        first.get();
        second.get();
    }
}
