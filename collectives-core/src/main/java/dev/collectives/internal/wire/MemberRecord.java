package dev.collectives.internal.wire;

import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.topology.Sandbox;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What a process publishes so that the others can reach it. The layout is in docs/wire.md. It only grows at the end, so
 * every release can read and name a process of any other. The record has a checksum, because UCX aborts the JVM on a
 * damaged worker address.
 *
 * @param incarnationId identifies this process. A restarted process has another
 * @param sharesMemory whether the process uses the shared-memory link
 * @param agreed the settings that must be equal on all ranks
 * @param services the TCP ports of the process's other services, by name. They are on the host of {@code liveness}
 * @param isolation null if the process has no peers, or is of a release without this field
 * @param unknownFields the fields of a later release. They are kept because ranks forward each other's records
 */
@SuppressWarnings("ArrayRecordComponent") // Records are compared by incarnation id, never by equals.
public record MemberRecord(
        UUID incarnationId,
        long pid,
        Placement placement,
        LivenessAddress liveness,
        boolean sharesMemory,
        Map<String, String> agreed,
        UcxAddress ucxAddress,
        Capabilities capabilities,
        Map<String, Integer> services,
        @Nullable Isolation isolation,
        byte[] unknownFields) {
    public MemberRecord {
        agreed = Collections.unmodifiableSortedMap(new TreeMap<>(agreed));
        services = Collections.unmodifiableSortedMap(new TreeMap<>(services));
    }

    public MemberRecord(
            UUID incarnationId,
            long pid,
            Placement placement,
            LivenessAddress liveness,
            boolean sharesMemory,
            Map<String, String> agreed,
            UcxAddress ucxAddress,
            Capabilities capabilities) {
        this(
                incarnationId,
                pid,
                placement,
                liveness,
                sharesMemory,
                agreed,
                ucxAddress,
                capabilities,
                Map.of(),
                null,
                new byte[0]);
    }

    public byte[] encode() {
        WireWriter out = new WireWriter()
                .uuid(incarnationId)
                .int64(pid)
                .text(placement.hostName())
                .text(placement.machine())
                .text(placement.memory())
                .text(placement.host())
                .text(placement.cpus())
                .text(placement.socket())
                .text(placement.cache())
                .text(liveness.host())
                .int32(liveness.port())
                .text(liveness.network())
                .flag(sharesMemory);
        out.list(agreed.entrySet(), setting -> out.text(setting.getKey()).text(setting.getValue()));
        ucxAddress.write(out);
        capabilities.write(out);
        out.list(services.entrySet(), service -> out.text(service.getKey()).int32(service.getValue()));
        if (isolation != null) {
            isolation.write(out);
        }
        byte[] body = out.raw(unknownFields).toBytes();
        return new WireWriter()
                .int32(capabilities.oldestWire())
                .bytes(body)
                .int32(checksum(capabilities.oldestWire(), body))
                .toBytes();
    }

    /**
     * Throws {@link WireException} if the bytes are damaged, or if their writer shares no wire version with this
     * release.
     */
    public static MemberRecord decode(byte[] bytes) {
        WireReader frame = new WireReader(bytes);
        int oldestWire = frame.int32();
        byte[] body = frame.bytes();
        if (frame.int32() != checksum(oldestWire, body)) {
            throw new WireException("A rank's record is damaged: its checksum is wrong");
        }
        WireReader in = new WireReader(body);
        MemberRecord record = new MemberRecord(
                        in.uuid(),
                        in.int64(),
                        new Placement(in.text(), in.text(), in.text(), in.text(), in.text(), in.text(), in.text()),
                        new LivenessAddress(in.text(), in.int32(), in.text()),
                        in.flag(),
                        in.map(in::text, in::text),
                        UcxAddress.read(in),
                        Capabilities.read(oldestWire, in),
                        in.map(in::text, in::int32),
                        null,
                        new byte[0])
                .withAppended(in.rest());
        Capabilities own = Capabilities.ofThisRelease("", Map.of());
        if (own.wireWith(record.capabilities).isEmpty()) {
            throw new WireException("The process with %s cannot work with this one: its %s, but this %s"
                    .formatted(record.process(), record.capabilities.describeWire(), own.describeWire()));
        }
        return record;
    }

    /** Reads the fields that the first release did not write. */
    private MemberRecord withAppended(byte[] fields) {
        WireReader in = new WireReader(fields);
        return fields.length == 0 ? this : with(services, Isolation.read(in), in.rest());
    }

    public MemberRecord withServices(Map<String, Integer> ports) {
        return with(ports, isolation, unknownFields);
    }

    public MemberRecord withIsolation(Isolation known) {
        return with(services, known, unknownFields);
    }

    private MemberRecord with(Map<String, Integer> ports, @Nullable Isolation known, byte[] unknown) {
        return new MemberRecord(
                incarnationId,
                pid,
                placement,
                liveness,
                sharesMemory,
                agreed,
                ucxAddress,
                capabilities,
                ports,
                known,
                unknown);
    }

    /**
     * Returns what keeps UCX's shared-memory transports from working between this process and another. It is empty for
     * a release that cannot tell, so that both ends of such a pair connect as that release does.
     */
    public Optional<Sandbox.Barrier> barrierTo(Sandbox other) {
        return sandbox().flatMap(other::barrierTo);
    }

    /** Returns whether {@link #pid} names this process in that sandbox too. */
    public boolean isVisibleFrom(Sandbox other) {
        return placement.memory().equals(other.memory())
                && isolation != null
                && isolation.pidNamespace().equals(other.pidNamespace());
    }

    Optional<Sandbox> sandbox() {
        return Optional.ofNullable(isolation)
                .map(known -> new Sandbox(placement.memory(), known.pidNamespace(), pid, known.user()));
    }

    /** Returns a phrase such as {@code pid 4711 on node7}. */
    public String process() {
        return "pid %d on %s".formatted(pid, placement.hostName());
    }

    /** Returns the client id that the process's UCX worker gives when it connects to a listener. */
    public long callerId() {
        return callerId(incarnationId);
    }

    public static long callerId(UUID incarnationId) {
        return incarnationId.getLeastSignificantBits();
    }

    private static int checksum(int oldestWire, byte[] body) {
        CRC32C crc = new CRC32C();
        crc.update(new WireWriter().int32(oldestWire).toBytes());
        crc.update(body);
        return (int) crc.getValue();
    }
}
