package dev.collectives.process;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** One process of a {@link Job}. The lines of its output that start with {@code @} are its answers. */
final class RankProcess {
    static final long TIMEOUT_SECONDS = 90;

    private final Process process;
    private final Thread reader;
    private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();
    private final Queue<String> log = new ConcurrentLinkedQueue<>();

    RankProcess(ProcessBuilder builder) throws IOException {
        process = builder.redirectErrorStream(true).start();
        reader = Thread.ofPlatform().daemon().start(this::read);
    }

    long pid() {
        return process.pid();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    void send(String command) {
        PrintWriter input = new PrintWriter(process.outputWriter(), true);
        input.println(command);
    }

    String answer() throws InterruptedException {
        String answer = answers.poll(TIMEOUT_SECONDS, SECONDS);
        if (answer == null) {
            signal("QUIT");
            Thread.sleep(1000);
            throw new AssertionError("Process " + pid() + " does not answer. The test's output has its threads");
        }
        return answer;
    }

    String ask(String command) throws InterruptedException {
        send(command);
        return answer();
    }

    /** Removes and returns the answers that have arrived so far. */
    List<String> answers() {
        List<String> taken = new ArrayList<>();
        answers.drainTo(taken);
        return taken;
    }

    String log() {
        return String.join("\n", log);
    }

    void awaitLog(String text) throws InterruptedException {
        for (Instant end = Instant.now().plusSeconds(TIMEOUT_SECONDS); !log().contains(text); Thread.sleep(50)) {
            assertThat(Instant.now())
                    .as("when process %d logs '%s'", pid(), text)
                    .isBefore(end);
        }
    }

    void signal(String name) throws InterruptedException {
        try {
            new ProcessBuilder("bash", "-c", "kill -" + name + " " + pid())
                    .start()
                    .waitFor();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void kill() throws InterruptedException {
        process.toHandle().destroyForcibly();
        awaitExit();
    }

    /** Closes the input, which makes a {@code ScriptedRank} close its context and exit. Returns the exit status. */
    int finish() throws IOException, InterruptedException {
        process.getOutputStream().close();
        return awaitExit();
    }

    int awaitExit() throws InterruptedException {
        return awaitExit(Duration.ofSeconds(TIMEOUT_SECONDS));
    }

    int awaitExit(Duration timeout) throws InterruptedException {
        assertThat(process.waitFor(timeout)).as("process %d has ended", pid()).isTrue();
        reader.join();
        return process.exitValue();
    }

    private void read() {
        process.inputReader().lines().forEach(line -> {
            if (!line.startsWith("@committed")) {
                System.out.println(pid() + " " + line);
            }
            if (line.startsWith("@")) {
                answers.add(line.substring(1));
            } else {
                log.add(line);
            }
        });
    }
}
