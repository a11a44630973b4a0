package dev.collectives.internal.wire;

import java.util.List;
import java.util.UUID;

/**
 * One rank's record of one group. Times are nanoseconds on that rank's clock.
 *
 * @param id equal on all the group's ranks
 * @param rank the rank's number in the group
 * @param failure why the group failed, or empty if it has not
 * @param entered how many calls the rank has started
 * @param calls the latest of those calls
 */
public record GroupLog(
        long id, String name, int rank, int size, String failure, long entered, List<Call> calls, List<Wait> waits) {
    /** The ordinals are on the wire. */
    public enum State {
        DONE,
        RUNNING,
        FAILED
    }

    /** One call. For a running call, {@code nanos} is the time so far. */
    public record Call(
            long sequence, String name, String signature, String algorithm, long enteredAt, long nanos, State state) {}

    /** A call, a send or a receive in flight, with the processes that it has unfinished transfers with. */
    public record Wait(String what, boolean isCollective, long nanos, List<UUID> peers) {}

    void write(WireWriter out) {
        out.int64(id).text(name).int32(rank).int32(size).text(failure).int64(entered);
        out.list(
                calls,
                call -> out.int64(call.sequence)
                        .text(call.name)
                        .text(call.signature)
                        .text(call.algorithm)
                        .int64(call.enteredAt)
                        .int64(call.nanos)
                        .constant(call.state));
        out.list(
                waits,
                wait -> out.text(wait.what)
                        .flag(wait.isCollective)
                        .int64(wait.nanos)
                        .list(wait.peers, out::uuid));
    }

    static GroupLog read(WireReader in) {
        return new GroupLog(
                in.int64(),
                in.text(),
                in.int32(),
                in.int32(),
                in.text(),
                in.int64(),
                in.list(() -> new Call(
                        in.int64(), in.text(), in.text(), in.text(), in.int64(), in.int64(), in.constant(State.class))),
                in.list(() -> new Wait(in.text(), in.flag(), in.int64(), in.list(in::uuid))));
    }
}
