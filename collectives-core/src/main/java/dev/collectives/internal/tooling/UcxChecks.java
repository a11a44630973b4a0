package dev.collectives.internal.tooling;

import static dev.collectives.internal.tooling.Check.Result.FAILED;
import static dev.collectives.internal.tooling.Check.Result.WARNING;

import dev.collectives.internal.topology.Sysfs;
import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxException;
import dev.collectives.ucx.UcxLibrary;
import dev.collectives.ucx.UcxMemory;
import dev.collectives.ucx.UcxSettings;
import dev.collectives.ucx.UcxSetupException;
import dev.collectives.ucx.UcxWorker;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Checks UCX by starting two workers with a rank's settings. One sends the other a message and maps its memory. */
final class UcxChecks {
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private UcxChecks() {}

    static List<Check> all(UcxSettings settings, String defaultDevice) {
        try (UcxWorker first = UcxWorker.start(settings);
                UcxWorker second = UcxWorker.start(settings)) {
            UcxEndpoint endpoint = first.connect(second.address(), _ -> {});
            endpoint.sendMessage(new byte[1]);
            for (Instant end = Instant.now().plus(TIMEOUT);
                    !second.hasMessages() && Instant.now().isBefore(end);
                    second.progress()) {
                first.progress();
            }
            List<String> rdma = Sysfs.LIVE.rdmaDevices();
            return List.of(
                    Check.of(
                            "UCX",
                            second.hasMessages(),
                            FAILED,
                            UcxLibrary.version() + (second.hasMessages() ? "" : ", which cannot reach itself"),
                            "Check collectives.ucx.transports, and the firewall"),
                    Check.of(
                            "devices",
                            rdma.isEmpty() || UcxLibrary.hasRdma(),
                            WARNING,
                            (settings.netDevices().isEmpty() ? defaultDevice : String.join(", ", settings.netDevices()))
                                    + (rdma.isEmpty() ? "; no RDMA" : "; RDMA " + rdma),
                            "Set collectives.ucx.home to a UCX that has the modules for RDMA"),
                    sharedMemory(endpoint, second));
        } catch (UcxSetupException e) {
            return List.of(Check.failed("UCX", e.problem(), e.fix()));
        } catch (UcxException e) {
            return List.of(Check.failed(
                    "UCX",
                    String.valueOf(e.getMessage()),
                    "Check collectives.ucx.transports, collectives.ucx.net-devices and collectives.ucx.config"));
        }
    }

    private static Check sharedMemory(UcxEndpoint endpoint, UcxWorker peer) {
        try (UcxMemory memory = peer.allocate(1 << 20);
                UcxAttachment _ = endpoint.attach(memory.address(), memory.key())) {
            return Check.ok("shared memory", "a peer can map it");
        } catch (UcxException e) {
            return new Check(
                    "shared memory",
                    WARNING,
                    String.valueOf(e.getMessage()),
                    "Keep sm among collectives.ucx.transports, and allow System V shared memory");
        }
    }
}
