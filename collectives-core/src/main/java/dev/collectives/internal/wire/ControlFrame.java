package dev.collectives.internal.wire;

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
import java.util.Optional;
import java.util.UUID;

/**
 * A control message with its source and destination.
 *
 * @param sender the sender's incarnation id
 * @param recipient the recipient's incarnation id
 * @param contextId the recipient's context id for the group concerned, or {@link #NO_CONTEXT}
 * @param replyContextId the sender's context id for that group
 */
public record ControlFrame(UUID sender, UUID recipient, int contextId, int replyContextId, ControlMessage message) {

    public static final int NO_CONTEXT = -1;

    public byte[] encode() {
        WireWriter out =
                new WireWriter().uuid(sender).uuid(recipient).int32(contextId).int32(replyContextId);
        return (switch (message) {
                    case Open m ->
                        out.int32(1)
                                .int32(m.trafficClass())
                                .int32(m.channel())
                                .int64(m.ring().address())
                                .bytes(m.ring().key())
                                .int32(m.cells())
                                .int32(m.ringBytes())
                                .text(m.fallbackReason())
                                .raw(encode(m.place()));
                    case Opened m ->
                        out.int32(2)
                                .int32(m.channel())
                                .int32(m.stream())
                                .text(m.fallbackReason())
                                .int64(m.probe().address())
                                .bytes(m.probe().key());
                    case Closed m -> out.int32(3).int32(m.stream()).int64(m.messages());
                    case Attach m ->
                        out.int32(4)
                                .int32(m.slot())
                                .int64(m.address())
                                .int64(m.bytes())
                                .bytes(m.key());
                    case Attached m -> out.int32(5).int32(m.slot()).flag(m.succeeded());
                    case Detach m -> out.int32(6).int32(m.slot());
                    case Abort m ->
                        out.int32(7)
                                .flag(m.settled())
                                .int32(m.kind())
                                .list(m.ranks(), out::int32)
                                .text(m.message());
                    case Left m -> out.int32(8).int64(m.calls());
                    case StatusRequest m -> out.int32(9).int64(m.sequence());
                    case StatusReply m ->
                        out.int32(10)
                                .int64(m.entered())
                                .list(
                                        m.calls(),
                                        call -> out.int64(call.sequence())
                                                .int64(call.hash())
                                                .text(call.description()));
                    case Goodbye m -> out.int32(11).flag(m.isAnswer());
                    case Lost m -> out.int32(12).uuid(m.incarnationId()).text(m.reason());
                    case Invitation m ->
                        out.int32(13)
                                .int64(m.epoch())
                                .int32(m.fullSize())
                                .list(m.slots(), slot -> slot.write(out))
                                .list(m.members(), member -> out.bytes(member.encode()));
                    case Promise m ->
                        out.int32(14)
                                .int32(m.round())
                                .list(m.lost(), out::int32)
                                .constant(m.purpose())
                                .int32(m.contextId())
                                .int32(m.acceptedFrom())
                                .list(
                                        Optional.ofNullable(m.accepted()).stream()
                                                .toList(),
                                        outcome -> outcome.write(out));
                    case Awaiting m -> out.int32(15).int32(m.round()).list(m.ranks(), out::int32);
                    case Proposal m ->
                        m.outcome().write(out.int32(16).int32(m.round()).list(m.lost(), out::int32));
                    case Departed m -> out.int32(19).uuid(m.incarnationId());
                    case FlightRecordRequest m -> out.int32(20).int32(m.id());
                    case FlightRecordReply m ->
                        out.int32(21).int32(m.id()).int64(m.clock()).list(m.groups(), group -> group.write(out));
                    case JobSignal m -> out.int32(22).int64(m.round());
                    case Unknown m -> out.int32(m.kind());
                    case Accepted m -> out.int32(17).int32(m.round());
                    case Decision m -> m.outcome().write(out.int32(18).int32(m.round()));
                })
                .toBytes();
    }

    /**
     * Decodes a frame, and skips any fields after the known ones. Throws {@link WireException} if the bytes are not a
     * frame.
     */
    public static ControlFrame decode(byte[] bytes) {
        WireReader in = new WireReader(bytes);
        return new ControlFrame(in.uuid(), in.uuid(), in.int32(), in.int32(), message(in.int32(), in));
    }

    private static ControlMessage message(int kind, WireReader in) {
        return switch (kind) {
            case 1 ->
                new Open(
                        in.int32(),
                        in.int32(),
                        new RemoteMemory(in.int64(), in.bytes()),
                        in.int32(),
                        in.int32(),
                        in.text(),
                        decodePlace(in.rest()));
            case 2 -> new Opened(in.int32(), in.int32(), in.text(), new RemoteMemory(in.int64(), in.bytes()));
            case 3 -> new Closed(in.int32(), in.int64());
            case 4 -> new Attach(in.int32(), in.int64(), in.int64(), in.bytes());
            case 5 -> new Attached(in.int32(), in.flag());
            case 6 -> new Detach(in.int32());
            case 7 -> new Abort(in.flag(), in.int32(), in.list(in::int32), in.text());
            case 8 -> new Left(in.int64());
            case 9 -> new StatusRequest(in.int64());
            case 10 -> new StatusReply(in.int64(), in.list(() -> new PastCall(in.int64(), in.int64(), in.text())));
            case 11 -> new Goodbye(in.flag());
            case 12 -> new Lost(in.uuid(), in.text());
            case 13 ->
                new Invitation(
                        in.int64(),
                        in.int32(),
                        in.list(() -> RankSlot.read(in)),
                        in.list(() -> MemberRecord.decode(in.bytes())));
            case 14 ->
                new Promise(
                        in.int32(),
                        in.list(in::int32),
                        in.constant(Purpose.class),
                        in.int32(),
                        in.int32(),
                        in.list(() -> Outcome.read(in)).stream().findFirst().orElse(null));
            case 15 -> new Awaiting(in.int32(), in.list(in::int32));
            case 16 -> new Proposal(in.int32(), in.list(in::int32), Outcome.read(in));
            case 17 -> new Accepted(in.int32());
            case 18 -> new Decision(in.int32(), Outcome.read(in));
            case 19 -> new Departed(in.uuid());
            case 20 -> new FlightRecordRequest(in.int32());
            case 21 -> new FlightRecordReply(in.int32(), in.int64(), in.list(() -> GroupLog.read(in)));
            case 22 -> new JobSignal(in.int64());
            default -> new Unknown(kind);
        };
    }

    private static byte[] encode(ControlMessage.PoolPlace place) {
        return place.exists()
                ? new WireWriter()
                        .int64(place.poolBytes())
                        .int64(place.offset())
                        .toBytes()
                : new byte[0];
    }

    private static ControlMessage.PoolPlace decodePlace(byte[] appended) {
        WireReader in = new WireReader(appended);
        return appended.length < 2 * Long.BYTES
                ? ControlMessage.PoolPlace.NONE
                : new ControlMessage.PoolPlace(in.int64(), in.int64());
    }
}
