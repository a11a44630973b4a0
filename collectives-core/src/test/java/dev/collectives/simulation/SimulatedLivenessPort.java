package dev.collectives.simulation;

import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.transport.LivenessService;
import dev.collectives.internal.transport.LivenessService.Liveness;
import dev.collectives.internal.transport.LivenessService.ProbeResult;
import dev.collectives.internal.transport.LivenessService.ProcessStatus;
import dev.collectives.internal.wire.MemberRecord;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

/** Answers probes as a TCP port does: it needs both routes, accepts while its process is paused, and refuses once that is dead. */
final class SimulatedLivenessPort implements LivenessService {
    private final SimulatedProcess process;
    private final SimulatedNetwork network;
    private final Map<UUID, SimulatedLivenessPort> ports;
    private Supplier<ProcessStatus> status = () -> ProcessStatus.NONE;

    SimulatedLivenessPort(SimulatedProcess process, SimulatedNetwork network, Map<UUID, SimulatedLivenessPort> ports) {
        this.process = process;
        this.network = network;
        this.ports = ports;
    }

    @Override
    public ProbeResult ask(MemberRecord member) {
        SimulatedLivenessPort other = ports.get(member.incarnationId());
        process.sleep(network.delay());
        if (network.isBlocked(process, other.process) || network.isBlocked(other.process, process)) {
            return after(Timeouts.LIVENESS_PROBE.toNanos(), new ProbeResult(Liveness.UNREACHABLE));
        }
        return switch (other.process.state()) {
            case RUNNING -> after(network.delay(), new ProbeResult(Liveness.REACHABLE, other.status.get()));
            case PAUSED -> after(Timeouts.LIVENESS_PROBE.toNanos(), new ProbeResult(Liveness.REACHABLE));
            case DEAD -> after(network.delay(), new ProbeResult(Liveness.GONE));
        };
    }

    private ProbeResult after(long nanos, ProbeResult result) {
        process.sleep(nanos);
        return result;
    }

    @Override
    public void answerWith(Supplier<ProcessStatus> source) {
        status = source;
    }
}
