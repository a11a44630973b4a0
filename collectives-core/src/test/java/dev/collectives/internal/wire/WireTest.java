package dev.collectives.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.Golden;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.wire.ConsensusMessage.Accepted;
import dev.collectives.internal.wire.ConsensusMessage.Awaiting;
import dev.collectives.internal.wire.ConsensusMessage.Decision;
import dev.collectives.internal.wire.ConsensusMessage.Promise;
import dev.collectives.internal.wire.ConsensusMessage.Proposal;
import dev.collectives.internal.wire.ConsensusMessage.Purpose;
import dev.collectives.internal.wire.ControlMessage.Abort;
import dev.collectives.internal.wire.ControlMessage.Attach;
import dev.collectives.internal.wire.ControlMessage.Attached;
import dev.collectives.internal.wire.ControlMessage.Closed;
import dev.collectives.internal.wire.ControlMessage.Departed;
import dev.collectives.internal.wire.ControlMessage.Detach;
import dev.collectives.internal.wire.ControlMessage.FlightRecordReply;
import dev.collectives.internal.wire.ControlMessage.FlightRecordRequest;
import dev.collectives.internal.wire.ControlMessage.Goodbye;
import dev.collectives.internal.wire.ControlMessage.Invitation;
import dev.collectives.internal.wire.ControlMessage.JobSignal;
import dev.collectives.internal.wire.ControlMessage.Left;
import dev.collectives.internal.wire.ControlMessage.Lost;
import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.internal.wire.ControlMessage.Opened;
import dev.collectives.internal.wire.ControlMessage.PastCall;
import dev.collectives.internal.wire.ControlMessage.RemoteMemory;
import dev.collectives.internal.wire.ControlMessage.StatusReply;
import dev.collectives.internal.wire.ControlMessage.StatusRequest;
import dev.collectives.internal.wire.ControlMessage.Unknown;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WireTest {
    private static final UUID INCARNATION_ID = new UUID(1, 2);
    private static final MemberRecord RECORD = new MemberRecord(
                    INCARNATION_ID,
                    3,
                    new Placement("name", "machine", "memory", "host", "0-1", "socket", "cache"),
                    new LivenessAddress("127.0.0.1", 6, "network"),
                    true,
                    Map.of("key", "välue"),
                    new UcxAddress(new byte[] {4, 5}, "::1", 7, true, false),
                    new Capabilities("0.1.0", 1, 1, "1.22.0", List.of("feature"), Map.of("ring", 2)))
            .withServices(Map.of("console", 8));
    private static final Isolation ISOLATION = new Isolation("pid", 9, new byte[] {10});
    private static final List<RankSlot> SLOTS = List.of(new RankSlot(7, INCARNATION_ID, 8));
    private static final Outcome OUTCOME = new Outcome(Outcome.Kind.RENEWED, SLOTS, List.of(RECORD));
    private static final List<ControlMessage> MESSAGES = List.of(
            new Open(1, 2, new RemoteMemory(3, new byte[] {4}), 5, 6, "why"),
            new Opened(1, 2, "why", new RemoteMemory(3, new byte[] {4})),
            new Unknown(999),
            new Closed(1, 2),
            new Attach(1, 2, 3, new byte[] {4}),
            new Attached(1, true),
            new Detach(1),
            new Abort(true, 1, List.of(2, 3), "why"),
            new Left(1),
            new StatusRequest(1),
            new StatusReply(1, List.of(new PastCall(2, 3, "call"))),
            new Goodbye(true),
            new Lost(INCARNATION_ID, "why"),
            new Invitation(1, 2, SLOTS, List.of(RECORD)),
            new Promise(1, List.of(2), Purpose.GROW, 3, 4, OUTCOME),
            new Promise(1, List.of(), Purpose.SHRINK, 3, -1, null),
            new Awaiting(1, List.of(2)),
            new Proposal(1, List.of(2), OUTCOME),
            new Accepted(1),
            new Departed(INCARNATION_ID),
            new Decision(1, OUTCOME),
            new FlightRecordRequest(1),
            new FlightRecordReply(
                    1,
                    2,
                    List.of(new GroupLog(
                            3,
                            "world",
                            4,
                            5,
                            "why",
                            6,
                            List.of(new GroupLog.Call(7, "barrier", "barrier()", "tree", 8, 9, GroupLog.State.FAILED)),
                            List.of(new GroupLog.Wait("what", true, 10, List.of(INCARNATION_ID)))))),
            new JobSignal(1));

    @Test
    void everyKindOfMessageIsReadAsItWasWrittenAndRefusedIfCutShort() {
        assertThat(MESSAGES)
                .<Class<?>>map(Object::getClass)
                .containsAll(Stream.of(ControlMessage.class, ConsensusMessage.class)
                        .flatMap(type -> Stream.of(type.getPermittedSubclasses()))
                        .filter(Class::isRecord)
                        .toList());
        for (ControlMessage message : MESSAGES) {
            ControlFrame frame = new ControlFrame(INCARNATION_ID, new UUID(9, 10), 11, 12, message);
            byte[] bytes = frame.encode();

            assertThat(ControlFrame.decode(bytes)).usingRecursiveComparison().isEqualTo(frame);
            for (int length = 0; length < bytes.length; length++) {
                byte[] cut = Arrays.copyOf(bytes, length);
                assertThatThrownBy(() -> ControlFrame.decode(cut)).isInstanceOf(WireException.class);
            }
        }
    }

    /** The golden file keeps the names that the messages had when it was written. */
    private static String labelOf(ControlMessage message) {
        return switch (message) {
            case StatusRequest _ -> "Inquiry";
            case StatusReply _ -> "Report";
            case Promise _ -> "Ballot";
            case Accepted _ -> "Acceptance";
            case FlightRecordRequest _ -> "RecordsWanted";
            case FlightRecordReply _ -> "Records";
            case JobSignal _ -> "Summons";
            default -> message.getClass().getSimpleName();
        };
    }

    @Test
    void theBytesOfWireVersionOneStayAsTheyAre() throws IOException {
        HexFormat hex = HexFormat.of();
        Stream<String> messages = MESSAGES.stream()
                .map(message -> labelOf(message) + " "
                        + hex.formatHex(new ControlFrame(INCARNATION_ID, new UUID(9, 10), 11, 12, message).encode()));

        Golden.assertUnchanged(
                "wire-1.txt",
                Stream.concat(
                        Stream.of(
                                "record " + hex.formatHex(RECORD.encode()),
                                "record with isolation "
                                        + hex.formatHex(
                                                RECORD.withIsolation(ISOLATION).encode()),
                                "seal " + hex.formatHex(Secret.of("secret").seal(new byte[] {1}))),
                        messages),
                "Lines may be added, and fields appended. Anything else needs a new wire version");
    }

    @Test
    void theFieldsOfALaterReleaseAreSkippedInAMessageAndPassedOnInARecord() {
        for (ControlMessage message : MESSAGES) {
            byte[] bytes = new ControlFrame(INCARNATION_ID, INCARNATION_ID, 1, 2, message).encode();
            assertThat(ControlFrame.decode(Arrays.copyOf(bytes, bytes.length + 5))
                            .encode())
                    .isEqualTo(bytes);
        }
        byte[] later = new MemberRecord(
                        INCARNATION_ID,
                        3,
                        RECORD.placement(),
                        RECORD.liveness(),
                        true,
                        RECORD.agreed(),
                        RECORD.ucxAddress(),
                        RECORD.capabilities(),
                        RECORD.services(),
                        ISOLATION,
                        new byte[] {1, 2, 3})
                .encode();

        assertThat(MemberRecord.decode(later).capabilities()).isEqualTo(RECORD.capabilities());
        assertThat(MemberRecord.decode(later).encode())
                .isEqualTo(later)
                .hasSize(RECORD.withIsolation(ISOLATION).encode().length + 3);
        assertThat(MemberRecord.decode(later).isolation())
                .usingRecursiveComparison()
                .isEqualTo(ISOLATION);
    }

    @Test
    void aRecordWithAnyBitFlippedIsRefused() {
        assertThat(MemberRecord.decode(RECORD.encode()))
                .usingRecursiveComparison()
                .isEqualTo(RECORD);
        assertThat(withEachBitFlipped(RECORD.encode()))
                .allSatisfy(damaged ->
                        assertThatThrownBy(() -> MemberRecord.decode(damaged)).isInstanceOf(WireException.class));
    }

    @Test
    void onlyItsOwnSecretOpensASealAndNoBitOfItCanChange() {
        Secret secret = Secret.of("ours");
        byte[] sealed = secret.seal(RECORD.encode());

        assertThat(secret.open(sealed).isAuthentic()).isTrue();
        assertThat(Secret.of("theirs").open(sealed).isAuthentic()).isFalse();
        assertThat(Secret.NONE.open(sealed).isAuthentic()).isFalse();
        assertThat(secret.open(Secret.NONE.seal(RECORD.encode())).isAuthentic()).isFalse();
        assertThat(withEachBitFlipped(sealed).map(damaged -> isAuthentic(secret, damaged)))
                .containsOnly(false);
        assertThat(secret.toString()).doesNotContain("ours");
    }

    private static Stream<byte[]> withEachBitFlipped(byte[] bytes) {
        return IntStream.range(0, 8 * bytes.length).mapToObj(bit -> {
            byte[] copy = bytes.clone();
            copy[bit / 8] ^= (byte) (1 << (bit % 8));
            return copy;
        });
    }

    private static boolean isAuthentic(Secret secret, byte[] sealed) {
        try {
            return secret.open(sealed).isAuthentic();
        } catch (WireException e) {
            return false;
        }
    }

    @Test
    void aRingsPlaceInItsPoolIsAppendedToOpen() {
        Open alone = (Open) MESSAGES.getFirst();
        Open pooled = alone.withRing(alone.ring(), new ControlMessage.PoolPlace(7, 8));
        byte[] released = new ControlFrame(INCARNATION_ID, INCARNATION_ID, 1, 2, alone).encode();
        byte[] bytes = new ControlFrame(INCARNATION_ID, INCARNATION_ID, 1, 2, pooled).encode();

        assertThat(HexFormat.of().formatHex(bytes))
                .isEqualTo(HexFormat.of().formatHex(released) + "0000000000000007" + "0000000000000008");
        assertThat(ControlFrame.decode(bytes).message())
                .usingRecursiveComparison()
                .isEqualTo(pooled);
    }
}
