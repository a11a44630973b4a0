package dev.collectives.simulation;

import dev.collectives.ClusterEvent;
import dev.collectives.ClusterMember;
import dev.collectives.ElasticState;
import java.util.List;
import java.util.stream.LongStream;

/** An elastic job that commits after each step. Its state is a log, with the epoch in which each step was made. */
record ElasticProgram(Steps steps, History history, Trace trace) implements Cluster.Program {
    @Override
    public void run(Node node) {
        node.world.elasticRunner().run(long[].class, () -> new long[0], (world, state) -> {
            node.group = world;
            long epoch = node.world.cluster().epoch();
            history.resumed(node.process, epoch, logOf(state));
            for (int step = state.get().length; step < steps.count; step++) {
                steps.run(node, epoch, step);
                state.commit(LongStream.concat(LongStream.of(state.get()), LongStream.of(epoch))
                        .toArray());
                trace.add(Trace.Event.COMMIT, node.process, () -> logOf(state));
                history.committed(epoch, logOf(state));
            }
            return state.get();
        });
    }

    @Override
    public void onEvent(SimulatedProcess process, ClusterEvent event) {
        if (event instanceof ClusterEvent.Joined joined) {
            entered(
                    process,
                    joined.epoch() == 1 ? Trace.Event.JOINED : Trace.Event.SPARE_JOINED,
                    joined.epoch(),
                    joined.members());
        } else if (event instanceof ClusterEvent.NewEpoch next) {
            entered(process, Trace.Event.NEW_EPOCH, next.epoch(), next.members());
        }
    }

    private void entered(SimulatedProcess process, Trace.Event how, long epoch, List<ClusterMember> members) {
        List<Long> pids = members.stream().map(ClusterMember::pid).toList();
        trace.add(how, process, () -> "epoch " + epoch + " " + pids);
        history.entered(process, epoch, pids);
    }

    private static List<Long> logOf(ElasticState<long[]> state) {
        return LongStream.of(state.get()).boxed().toList();
    }
}
