package dev.collectives.internal.hazelcast.rendezvous;

import static dev.collectives.internal.wire.FrameFuzzer.unlessRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.wire.Capabilities;
import dev.collectives.internal.wire.WireWriter;
import java.util.List;
import java.util.zip.CRC32C;

/** Tries the bytes as a registration, and as the body of a record whose checksum is right. */
public final class RegistrationFuzzer {
    private RegistrationFuzzer() {}

    public static void fuzzerTestOneInput(byte[] bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(new WireWriter().int32(Capabilities.OLDEST_WIRE).toBytes());
        checksum.update(bytes);
        byte[] record = new WireWriter()
                .int32(Capabilities.OLDEST_WIRE)
                .bytes(bytes)
                .int32((int) checksum.getValue())
                .toBytes();
        for (byte[] candidate :
                List.of(bytes, new WireWriter().bytes(record).bytes(bytes).toBytes())) {
            Registration registration = unlessRefused(() -> Registration.decode(candidate));
            if (registration != null) {
                assertThat(Registration.decode(registration.encode()).encode()).isEqualTo(registration.encode());
                assertThat(UnauthenticatedEntry.of("key", registration, false).process())
                        .matches("[ -~]{1,100}");
            }
        }
    }
}
