package dev.collectives.internal.wire;

import dev.collectives.internal.topology.Placement;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.zip.CRC32C;

/**
 * What a process publishes so that the others can reach it.
 *
 * <pre>
 * | wire version: 4 | body length: 4 | body | CRC-32C of the version and the body: 4 |
 * </pre>
 *
 * A damaged worker address aborts the JVM inside UCX, hence the checksum.
 *
 * @param token names this process, and no later one
 * @param sharesMemory whether it uses the shared-memory link
 * @param agreed settings that must be equal on all ranks
 */
@SuppressWarnings("ArrayRecordComponent") // Records are told apart by token, never by equals.
public record MemberRecord(
        UUID token,
        long pid,
        Placement placement,
        byte[] workerAddress,
        BeaconAddress beacon,
        boolean sharesMemory,
        Map<String, String> agreed) {

    public static final int WIRE_VERSION = 1;

    public MemberRecord {
        agreed = Collections.unmodifiableSortedMap(new TreeMap<>(agreed));
    }

    public byte[] encode() {
        WireWriter out = new WireWriter()
                .uuid(token)
                .int64(pid)
                .text(placement.hostName())
                .text(placement.machine())
                .text(placement.memory())
                .text(placement.host())
                .text(placement.cpus())
                .text(placement.socket())
                .text(placement.cache())
                .bytes(workerAddress)
                .text(beacon.host())
                .int32(beacon.port())
                .text(beacon.network())
                .flag(sharesMemory);
        out.list(agreed.entrySet(), setting -> out.text(setting.getKey()).text(setting.getValue()));
        byte[] body = out.toBytes();
        return new WireWriter()
                .int32(WIRE_VERSION)
                .bytes(body)
                .int32(checksum(body))
                .toBytes();
    }

    /** Throws {@link WireException} if the bytes are damaged or of another wire version. */
    public static MemberRecord decode(byte[] bytes) {
        WireReader frame = new WireReader(bytes);
        int version = frame.int32();
        if (version != WIRE_VERSION) {
            throw new WireException("A rank's record has wire version %d, but this release speaks version %d"
                    .formatted(version, WIRE_VERSION));
        }
        byte[] body = frame.bytes();
        if (frame.int32() != checksum(body)) {
            throw new WireException("A rank's record is damaged: its checksum is wrong");
        }
        WireReader in = new WireReader(body);
        UUID token = in.uuid();
        long pid = in.int64();
        Placement placement =
                new Placement(in.text(), in.text(), in.text(), in.text(), in.text(), in.text(), in.text());
        byte[] address = in.bytes();
        BeaconAddress beacon = new BeaconAddress(in.text(), in.int32(), in.text());
        boolean sharesMemory = in.flag();
        Map<String, String> agreed = new HashMap<>();
        in.list(() -> Map.entry(in.text(), in.text())).forEach(entry -> agreed.put(entry.getKey(), entry.getValue()));
        return new MemberRecord(token, pid, placement, address, beacon, sharesMemory, agreed);
    }

    /** As in {@code pid 4711 on node7}. */
    public String process() {
        return "pid %d on %s".formatted(pid, placement.hostName());
    }

    private static int checksum(byte[] body) {
        CRC32C crc = new CRC32C();
        crc.update(new WireWriter().int32(WIRE_VERSION).toBytes());
        crc.update(body);
        return (int) crc.getValue();
    }
}
