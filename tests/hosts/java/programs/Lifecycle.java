import org.ctensor.Tensor;

import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;

/** Starts and ends a JVM in the way that its argument names. */
final class Lifecycle {
    private static Tensor stillOpen;

    public static void main(String[] arguments) throws InterruptedException {
        switch (arguments[0]) {
            case "return" -> stillOpen = Tensor.ones(3);
            case "exit" -> {
                keepDaemonsBusy();
                System.exit(7);
            }
            case "return-busy" -> keepDaemonsBusy();
            case "wait" -> {
                keepDaemonsBusy();
                System.out.println("waiting");
                Thread.sleep(Long.MAX_VALUE);
            }
            case "hook" -> Runtime.getRuntime().addShutdownHook(new Thread(Lifecycle::printSum));
            case "race" -> startFromThreadsThatDie();
            case "null-pointers" -> dereferenceNull();
            case "retry" -> {
                for (int attempt = 0; attempt < 2; attempt++) {
                    try {
                        printSum();
                    } catch (IllegalStateException refusal) {
                        System.out.println("refused: " + refusal.getMessage());
                    }
                }
            }
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    private static void printSum() {
        System.out.println(Tensor.of(new int[] {1, 2, 3}).sum().getLong());
    }

    private static void keepDaemonsBusy() throws InterruptedException {
        stillOpen = Tensor.ones(500, 500);
        CountDownLatch busy = new CountDownLatch(2);
        Runnable[] calls = {() -> stillOpen.matmul(stillOpen), () -> stillOpen.get("0")};
        for (Runnable call : calls) {
            Thread thread =
                    new Thread(
                            () -> {
                                call.run();
                                busy.countDown();
                                while (true) {
                                    call.run();
                                }
                            });
            thread.setDaemon(true);
            thread.start();
        }
        busy.await();
    }

    private static void startFromThreadsThatDie() throws InterruptedException {
        Thread[] threads =
                IntStream.range(0, 8)
                        .mapToObj(i -> new Thread(Lifecycle::printSum))
                        .toArray(Thread[]::new);
        for (Thread thread : threads) {
            thread.start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        printSum();
    }

    /** The JVM finds null pointers by a SIGSEGV, which Python's fault handler would take. */
    private static void dereferenceNull() {
        printSum();
        int caught = 0;
        for (int i = 0; i < 100; i++) {
            try {
                stillOpen.dim();
            } catch (NullPointerException expected) {
                caught++;
            }
        }
        System.out.println(caught);
    }
}
