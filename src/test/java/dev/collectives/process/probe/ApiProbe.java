package dev.collectives.process.probe;

import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveJob;
import dev.collectives.CollectiveJobs;
import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.ElasticRunner;
import dev.collectives.Envelope;
import dev.collectives.PersistentCollective;
import dev.collectives.ReduceOp;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.autoconfigure.CollectivesProperties;
import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import dev.collectives.test.PlanChecker;
import dev.collectives.test.TestCluster;
import dev.collectives.test.TestWorld;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/**
 * Uses the core API, plans, the test package and the starter's beans, and prints each result after an {@code @}. It is
 * compiled against earlier commits, so it may use only what they have.
 */
@EnableAutoConfiguration
public final class ApiProbe {
    /** A value for the object collectives. */
    public record Point(int x) {}

    ApiProbe() {}

    public static void main(String[] args) {
        PlanChecker.check(new Star(), GroupShape.onOneHost(5));
        print("planner", "proved");
        print("buffers", TestCluster.call(2, ApiProbe::reduceFromSharedMemory));
        print("operator", TestCluster.call(2, ApiProbe::reduceWithOwnOperator));
        print("messages", TestCluster.call(2, ApiProbe::exchange));
        print("groups", TestCluster.call(2, ApiProbe::reverseRanks));
        print("objects", TestCluster.call(2, world -> world.objects().allGather(new Point(world.rank()), Point.class)));
        try {
            TestCluster.run(2, world -> world.allReduce(new int[world.rank() + 1], ReduceOp.SUM));
        } catch (CollectiveException e) {
            print("mismatch", e.getClass().getSimpleName());
        }
        try (TestWorld world = TestWorld.start(2, ApiProbe.class, "collectives.algorithm.broadcast=star")) {
            print("beans", world.call(ApiProbe::broadcast));
            print("elastic", world.call(ApiProbe::countElastically));
            print(
                    "job",
                    world.context(1)
                            .getBean(CollectiveJobs.class)
                            .submit("total", 21, Long.class)
                            .join());
        }
    }

    @Bean
    static Planner star() {
        return new Star();
    }

    @Bean
    static CollectiveJob<Integer, Long> total() {
        return (world, value) -> world.allReduce((long) value, ReduceOp.SUM);
    }

    private static String reduceFromSharedMemory(CollectiveTemplate world) {
        long[] sums = new long[2];
        try (SharedBuffer own = world.allocate(DataType.INT64, 2);
                PersistentCollective call = world.persistent().allReduce(own, TypedBuffer.of(sums), ReduceOp.SUM)) {
            own.segment().setAtIndex(ValueLayout.JAVA_LONG, 0, world.rank() + 1);
            own.segment().setAtIndex(ValueLayout.JAVA_LONG, 1, 10L * (world.rank() + 1));
            call.start();
            call.await();
        }
        return Arrays.toString(sums);
    }

    private static int reduceWithOwnOperator(CollectiveTemplate world) {
        ReduceOp appendDigit = ReduceOp.associative(
                "append",
                (left, right, result, _) -> result.set(
                        ValueLayout.JAVA_INT_UNALIGNED,
                        0,
                        10 * left.get(ValueLayout.JAVA_INT_UNALIGNED, 0)
                                + right.get(ValueLayout.JAVA_INT_UNALIGNED, 0)));
        int[] digits = new int[1];
        CollectiveRequest request = world.async()
                .allReduce(TypedBuffer.of(new int[] {world.rank() + 1}), TypedBuffer.of(digits), appendDigit);
        request.await();
        return digits[0];
    }

    private static String exchange(CollectiveTemplate world) {
        int[] received = new int[1];
        Envelope envelope = world.sendReceive(
                TypedBuffer.of(new int[] {world.rank() + 1}),
                1 - world.rank(),
                0,
                TypedBuffer.of(received),
                CollectiveTemplate.ANY_SOURCE,
                CollectiveTemplate.ANY_TAG);
        return received[0] + " from " + envelope.source();
    }

    private static String reverseRanks(CollectiveTemplate world) {
        try (CollectiveGroup group = world.split(0, -world.rank())) {
            return "rank " + group.rank() + " of " + group.size();
        }
    }

    private static String broadcast(ApplicationContext context) {
        CollectiveTemplate world = context.getBean(CollectiveTemplate.class);
        double[] value = {7.0 * world.rank()};
        world.broadcast(value, 1);
        return value[0] + " in epoch "
                + context.getBean(CollectiveCluster.class).epoch() + " with "
                + context.getBean(CollectivesProperties.class).getAlgorithm().get("broadcast");
    }

    private static int countElastically(ApplicationContext context) {
        return context.getBean(ElasticRunner.class).run(Integer.class, () -> 0, (world, state) -> {
            for (int step = 0; step < 3; step++) {
                state.commit(state.get() + world.allReduce(1, ReduceOp.SUM));
            }
            return state.get();
        });
    }

    private static void print(String name, Object result) {
        System.out.println("@" + name + " " + result);
    }

    /** A broadcast in which the root sends to every other rank itself. */
    private static final class Star implements Planner {
        @Override
        public String name() {
            return "star";
        }

        @Override
        public boolean appliesTo(Problem problem) {
            return problem.operation() == Operation.BROADCAST && problem.size() > 1;
        }

        @Override
        public Cost cost(Problem problem) {
            return new Cost(1, problem.size() - 1, problem.size() - 1, 0);
        }

        @Override
        public Plan plan(Problem problem, int rank) {
            Plan.Builder plan = Plan.builder(1);
            if (rank != problem.root()) {
                return plan.receive(problem.root(), Blocks.Buffer.OUTPUT.block(0))
                        .build();
            }
            for (int peer = 0; peer < problem.size(); peer++) {
                if (peer != rank) {
                    plan.send(peer, Blocks.Buffer.INPUT.block(0));
                }
            }
            return plan.build();
        }
    }
}
