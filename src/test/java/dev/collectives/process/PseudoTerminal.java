package dev.collectives.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.Reader;
import java.time.Instant;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs a command on a pseudo-terminal, which util-linux's {@code script} provides. */
final class PseudoTerminal implements AutoCloseable {
    private final Process process;

    @SuppressWarnings("JdkObsolete") // One thread writes it, and another reads.
    private final StringBuffer screen = new StringBuffer();

    private int seen;

    PseudoTerminal(ProcessBuilder command) throws IOException {
        String line = command.command().stream()
                .map(word -> "'" + word + "'")
                .collect(Collectors.joining(" ", "stty cols 200 rows 50; exec ", ""));
        command.environment().putAll(Map.of("TERM", "xterm", "SHELL", "/bin/sh"));
        process = command.command("script", "--quiet", "--flush", "--return", "--command", line, "/dev/null")
                .redirectErrorStream(true)
                .start();
        Thread.ofPlatform().daemon().start(this::read);
    }

    /** Returns what has appeared since the last call, up to the end of the match. */
    String await(String regex) throws InterruptedException {
        for (Instant end = Instant.now().plusSeconds(RankProcess.TIMEOUT_SECONDS); ; Thread.sleep(50)) {
            String text = screen.toString()
                    .replaceAll("\\e(\\[[?\\d;]*[a-zA-Z]|[=>])|\\r", "")
                    .substring(seen);
            Matcher match = Pattern.compile(regex).matcher(text);
            if (match.find()) {
                seen += match.end();
                return text.substring(0, match.end());
            }
            assertThat(Instant.now())
                    .as("when the screen shows %s, and not: %s", regex, text)
                    .isBefore(end);
        }
    }

    /** Types at the next prompt, and returns what appears until the prompt after that. */
    String enter(String keys) throws IOException, InterruptedException {
        type(keys + "\r");
        return await("(?s)\\n.*(?=collectives> )");
    }

    int exit() throws IOException, InterruptedException {
        type("exit\r");
        return process.waitFor();
    }

    private void type(String keys) throws IOException, InterruptedException {
        await("collectives> ");
        process.getOutputStream().write(keys.getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        System.out.println(screen);
    }

    private void read() {
        try (Reader output = process.inputReader()) {
            for (int character = output.read(); character >= 0; character = output.read()) {
                screen.append((char) character);
            }
        } catch (IOException e) {
            screen.append(e);
        }
    }
}
