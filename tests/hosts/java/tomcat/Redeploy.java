import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.nio.charset.StandardCharsets;

/** Deploys the application in a folder several times, and prints what each one left behind. */
final class Redeploy {
    public static void main(String[] arguments) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.start();
        for (int round = 0; round < 3; round++) {
            WeakReference<ClassLoader> loader = serveOnce(tomcat, arguments[0]);
            for (int tries = 0; tries < 50 && !loader.refersTo(null); tries++) {
                System.gc();
                Thread.sleep(100);
            }
            // The JVM unloads the native library on a thread of its own.
            System.gc();
            Thread.sleep(500);
            long threads =
                    Thread.getAllStackTraces().keySet().stream()
                            .filter(thread -> thread.getName().contains("ctensor"))
                            .count();
            System.out.println("unloaded " + loader.refersTo(null) + ", threads " + threads);
        }
        tomcat.stop();
        tomcat.destroy();
    }

    private static WeakReference<ClassLoader> serveOnce(Tomcat tomcat, String folder)
            throws Exception {
        Context context = tomcat.addContext("/app", folder);
        Tomcat.addServlet(context, "app", "App");
        context.addServletMappingDecoded("/", "app");
        URI page = URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/app/");
        try (InputStream answer = page.toURL().openStream()) {
            System.out.println(
                    "answer " + new String(answer.readAllBytes(), StandardCharsets.UTF_8));
        }
        WeakReference<ClassLoader> loader =
                new WeakReference<>(context.getLoader().getClassLoader());
        tomcat.getHost().removeChild(context);
        return loader;
    }
}
