package dev.collectives.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Certificates;
import dev.collectives.CollectiveWorld;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** A JVM on the test's class path, which a test drives by lines of text and by signals. */
public final class RankJvm implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final int TRANSCRIPT_LENGTH = 40_000;

    public enum Collector {
        SERIAL("-XX:+UseSerialGC"),
        G1("-XX:+UseG1GC");

        private final String flag;

        Collector(String flag) {
            this.flag = flag;
        }
    }

    /** The link that carries a world's payload. */
    public enum Link {
        SHARED_MEMORY,
        TCP,
        SOCKET,
        /** The socket link under TLS. */
        TLS;

        private static final String PROPERTY = "tests.link";

        public static Link ofThisJvm() {
            return valueOf(System.getProperty(PROPERTY, SHARED_MEMORY.name()));
        }

        public Map<String, String> settings() {
            return switch (this) {
                case SHARED_MEMORY -> Map.of();
                case TCP -> Map.of("collectives.shared-memory.enabled", "false", "collectives.ucx.transports", "tcp");
                case SOCKET, TLS -> Map.of("collectives.link", "socket");
            };
        }

        public boolean isNative() {
            return this == SHARED_MEMORY || this == TCP;
        }

        public CollectiveWorld.Builder applyTo(CollectiveWorld.Builder builder) {
            settings().forEach(builder::property);
            return this == TLS ? builder.tls(Certificates.RANK.context()) : builder;
        }
    }

    /** Collects the command line. A later flag or property overrides an earlier one. */
    public static final class Builder {
        private final Class<?> main;
        private final List<String> prefix = new ArrayList<>();
        private final List<String> flags = new ArrayList<>(List.of(
                "-Xmx64m",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-XX:-CreateCoredumpOnCrash",
                "-XX:ErrorFile=target/hs_err_pid%p.log",
                "--enable-native-access=ALL-UNNAMED",
                "-Dcollectives.ucx.net-devices=lo"));
        private Collector collector = Collector.SERIAL;

        private Builder(Class<?> main) {
            this.main = main;
        }

        /** Sets a command that runs the JVM, such as {@code setpriv} with its options. */
        public Builder prefix(String... command) {
            prefix.addAll(List.of(command));
            return this;
        }

        public Builder flags(String... more) {
            flags.addAll(List.of(more));
            return this;
        }

        /** Sets the link of a rank that joins through {@link Link#ofThisJvm}. */
        public Builder link(Link link) {
            property(Link.PROPERTY, link);
            return link.isNative()
                    ? this
                    : withoutNativeAccess().property(Certificates.FOLDER_PROPERTY, Certificates.folder());
        }

        public Builder withoutNativeAccess() {
            flags.remove("--enable-native-access=ALL-UNNAMED");
            return flags("--illegal-native-access=deny");
        }

        public Builder collector(Collector choice) {
            collector = choice;
            return this;
        }

        /** Sets a system property, which {@code CollectiveWorld.builder()} reads if it begins with "collectives.". */
        public Builder property(String name, Object value) {
            return flags("-D" + name + "=" + value);
        }

        /** Makes {@code CollectiveWorld.builder().join()} meet the other ranks at this port of 127.0.0.1. */
        public Builder rank(int rank, int size, int port) {
            settings(rank, size, port).forEach(this::property);
            return this;
        }

        public RankJvm start(String... arguments) throws IOException {
            List<String> command = new ArrayList<>(prefix);
            command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
            command.add(collector.flag);
            command.addAll(flags);
            command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
            command.addAll(List.of(arguments));
            return new RankJvm(
                    new ProcessBuilder(command).redirectErrorStream(true).start(), !prefix.isEmpty());
        }
    }

    private final Process process;
    private final boolean mayFork;
    private final StringBuilder transcript = new StringBuilder();

    /** An empty element marks the end of the output. */
    private final BlockingQueue<Optional<String>> unread = new LinkedBlockingQueue<>();

    private RankJvm(Process process, boolean mayFork) {
        this.mayFork = mayFork;
        this.process = process;
        Thread.ofPlatform().daemon().name("output-of-" + process.pid()).start(this::readOutput);
    }

    public static Builder of(Class<?> main) {
        return new Builder(main);
    }

    /** Returns the properties of a rank whose coordinator is at this port of 127.0.0.1. */
    public static Map<String, String> settings(int rank, int size, int port) {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("collectives.cluster.coordinator", "127.0.0.1:" + port);
        settings.put("collectives.cluster.rank", String.valueOf(rank));
        settings.put("collectives.cluster.size", String.valueOf(size));
        return settings;
    }

    /** The port is below the kernel's ephemeral range, so that no connection takes it meanwhile. */
    public static int freePort() {
        for (int attempt = 1; ; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(10_000, 30_000);
            try (ServerSocket _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return port;
            } catch (IOException e) {
                if (attempt == 100) {
                    throw new UncheckedIOException(e);
                }
            }
        }
    }

    /** With a prefix that forks, this is the id of the prefix's process. */
    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Skips to the next line that starts with the prefix, and returns the rest of it. */
    public String await(String prefix) throws InterruptedException {
        return await(prefix, PATIENCE);
    }

    public String await(String prefix, Duration patience) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        while (true) {
            Optional<String> line = unread.poll(deadline - System.nanoTime(), NANOSECONDS);
            if (line == null) {
                throw new AssertionError("No line \"%s\" came within %s from %s".formatted(prefix, patience, this));
            }
            if (line.isEmpty()) {
                unread.add(line);
                throw new AssertionError(
                        "Exit status %d came before a line \"%s\" from %s".formatted(awaitExit(), prefix, this));
            }
            if (line.get().startsWith(prefix)) {
                return line.get().substring(prefix.length()).strip();
            }
        }
    }

    /** Returns the exit status. */
    public int awaitExit() throws InterruptedException {
        if (!process.waitFor(PATIENCE)) {
            throw new AssertionError("No exit came within %s from %s".formatted(PATIENCE, this));
        }
        return process.exitValue();
    }

    /** Writes a line to the standard input. */
    public void send(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new AssertionError("\"%s\" could not be sent to %s".formatted(line, this), e);
        }
    }

    /** Sends a signal, such as {@code STOP} or {@code CONT}. */
    public void signal(String name) throws IOException, InterruptedException {
        Process kill = new ProcessBuilder("sh", "-c", "kill -%s %d".formatted(name, pid())).start();
        assertThat(kill.waitFor())
                .as("the status of kill -%s for %s", name, this)
                .isZero();
    }

    /** Sends SIGKILL, also to what a prefix has forked, and waits for the end. It may be called again. */
    public void kill() {
        if (mayFork) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
        }
        process.destroyForcibly();
        process.onExit().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    }

    @Override
    public void close() {
        kill();
    }

    /** Returns the end of what the JVM has printed, on both streams. */
    public String output() {
        synchronized (transcript) {
            return transcript.toString();
        }
    }

    /** Empties {@link #output}. Lines that have not been awaited stay. */
    public void forgetOutput() {
        synchronized (transcript) {
            transcript.setLength(0);
        }
    }

    @Override
    public String toString() {
        return "process %d, which printed:%n%s".formatted(pid(), output());
    }

    private void readOutput() {
        try (BufferedReader reader = process.inputReader(UTF_8)) {
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                record(line);
                unread.add(Optional.of(line));
            }
        } catch (IOException killed) {
            record(killed.toString());
        }
        unread.add(Optional.empty());
    }

    private void record(String line) {
        synchronized (transcript) {
            transcript.append(line).append('\n');
            transcript.delete(0, Math.max(0, transcript.length() - TRANSCRIPT_LENGTH));
        }
    }
}
