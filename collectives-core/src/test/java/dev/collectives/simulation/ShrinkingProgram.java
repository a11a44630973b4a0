package dev.collectives.simulation;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.internal.wire.MemberRecord;
import java.util.List;

/** Makes its steps, and after each error goes on in a group of the survivors. */
record ShrinkingProgram(Steps steps, History history, Trace trace) implements Cluster.Program {
    @Override
    public void run(Node node) {
        node.group = node.world.template();
        int step = 0;
        for (long generation = 0; ; generation++) {
            try {
                // The failed step may have succeeded on some ranks.
                for (step = node.group.allReduce(step, ReduceOp.MAX); step < steps.count; step++) {
                    steps.run(node, generation, step);
                }
                node.group.barrier();
                return;
            } catch (CollectiveException e) {
                node.group = shrink(node.group);
                if (node.world.engine().isClosing()) {
                    return;
                }
                List<Long> pids = node.world.engine().groups().getLast().members().processes().stream()
                        .map(MemberRecord::pid)
                        .toList();
                trace.add(Trace.Event.SHRINK, node.process, () -> pids);
                history.entered(node.process, generation + 1, pids);
            }
        }
    }

    /** An abort by another thread of this rank also cancels its shrink. */
    private static CollectiveTemplate shrink(CollectiveTemplate group) {
        try {
            return group.shrink();
        } catch (CollectiveException e) {
            if (e.getCause() instanceof IllegalStateException) {
                return shrink(group);
            }
            throw e;
        }
    }
}
