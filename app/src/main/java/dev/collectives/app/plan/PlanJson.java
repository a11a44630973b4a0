package dev.collectives.app.plan;

import dev.collectives.internal.engine.exec.BoundPlan;
import dev.collectives.internal.engine.exec.BoundPlan.Kind;
import dev.collectives.internal.engine.exec.BoundPlan.Phase;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import tools.jackson.databind.json.JsonMapper;

/** Prints a rank's transfers as JSON, without its local work. */
final class PlanJson {
    record Message(int peer, long bytes) {}

    record Transfers(List<Message> send, List<Message> receive) {}

    private PlanJson() {}

    static String of(BoundPlan plan) {
        List<Transfers> phases = plan.phases().stream()
                .filter(phase -> !messages(phase, Kind::hasPeer).isEmpty())
                .map(phase -> new Transfers(messages(phase, Kind.SEND::equals), messages(phase, Kind::receives)))
                .toList();
        return JsonMapper.shared().writeValueAsString(Map.of("phases", phases));
    }

    private static List<Message> messages(Phase phase, Predicate<Kind> wanted) {
        return phase.actions().stream()
                .filter(action -> wanted.test(action.kind()))
                .map(action -> new Message(action.peer(), action.bytes()))
                .toList();
    }
}
