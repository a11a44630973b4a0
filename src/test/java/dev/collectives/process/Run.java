package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;

/** A process under test. Closing it kills whatever is left of it. */
final class Run implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(10);

    /** The exit status and the output of a process that has ended. */
    record Result(int status, String out, String err) {
        Result succeeded() {
            assertThat(status).as("status, after:%n%s%n%s", out, err).isZero();
            return this;
        }
    }

    private final Path out = Files.createTempFile("run", ".out");
    private final Path err = Files.createTempFile("run", ".err");
    private final Process process;

    Run(ProcessBuilder builder) throws IOException {
        process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    }

    static Result toEnd(ProcessBuilder builder) throws Exception {
        return toEnd(builder, "");
    }

    /** Runs the command to its end, and writes the input to it through a pipe. */
    static Result toEnd(ProcessBuilder builder, String input) throws Exception {
        try (Run run = new Run(builder)) {
            try (var pipe = run.process.outputWriter()) {
                pipe.write(input);
            }
            return run.await();
        }
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    Result await() throws Exception {
        assertThat(process.waitFor(TIMEOUT)).as("ended").isTrue();
        return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
    }

    /**
     * Waits until the output has {@code count} matches. Returns the processes whose ids are in the first group of each
     * match.
     */
    List<ProcessHandle> awaitProcesses(String regex, int count) throws Exception {
        Pattern pattern = Pattern.compile(regex);
        for (Instant end = Instant.now().plus(TIMEOUT); ; Thread.sleep(50)) {
            boolean mayStillCome = process.isAlive() && Instant.now().isBefore(end);
            String output = Files.readString(out) + Files.readString(err);
            List<String> ids = pattern.matcher(output)
                    .results()
                    .map(match -> match.group(1))
                    .toList();
            if (ids.size() >= count) {
                return ids.stream()
                        .map(id -> ProcessHandle.of(Long.parseLong(id)).orElseThrow())
                        .toList();
            }
            assertThat(mayStillCome)
                    .as("%s is still to come after:%n%s", regex, output)
                    .isTrue();
        }
    }

    @Override
    public void close() throws IOException {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        // Surefire keeps this output with the report, where it shows why a test timed out.
        System.out.print(Files.readString(out) + Files.readString(err));
        Files.delete(out);
        Files.delete(err);
    }
}
