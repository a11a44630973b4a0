package dev.collectives.app.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.testing.FakeTicker;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class OutputRelayTest {
    @Test
    void givesUpOnAPipeThatSomeoneElseHoldsOpen() throws Exception {
        try (PipedOutputStream held = new PipedOutputStream()) {
            OutputRelay.Running relay = OutputRelay.to(new PrintStream(OutputStream.nullOutputStream()))
                    .start(new PipedInputStream(held), Thread.ofPlatform().daemon());

            relay.awaitRest(FakeTicker.running(1000)::nanos);

            assertThat(relay.join(Duration.ZERO)).isFalse();
        }
    }

    @Test
    void waitsForASlowReaderOfItsOutput() throws Exception {
        Semaphore writing = new Semaphore(0);
        Semaphore minutes = new Semaphore(0);
        ByteArrayOutputStream slow = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                writing.release();
                minutes.acquireUninterruptibly(4);
                super.write(bytes, offset, length);
            }
        };
        FakeTicker ticker = new FakeTicker();
        OutputRelay.Running relay = OutputRelay.to(new PrintStream(slow))
                .start(
                        new ByteArrayInputStream("last\n".getBytes(UTF_8)),
                        Thread.ofPlatform().daemon());
        writing.acquire();

        relay.awaitRest(() -> {
            ticker.advance(Duration.ofMinutes(1));
            minutes.release();
            return ticker.nanos();
        });

        assertThat(slow.toString(UTF_8)).isEqualTo("last\n");
    }
}
