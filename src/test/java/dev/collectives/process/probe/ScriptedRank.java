package dev.collectives.process.probe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.HazelcastInstance;
import dev.collectives.ClusterEvent;
import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.world.World;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;

/** A rank that reads one command from each line of its input, and answers with a line that starts with {@code @}. */
@EnableAutoConfiguration
public final class ScriptedRank {
    private static final int LARGE_COUNT = (64 << 20) / Double.BYTES;

    private final ApplicationContext context;
    private CollectiveTemplate group;

    ScriptedRank(ApplicationContext context) {
        this.context = context;
    }

    public static void main(String[] args) throws IOException {
        try (var context = SpringApplication.run(ScriptedRank.class, args);
                var input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            ScriptedRank rank = context.getBean(ScriptedRank.class);
            rank.group = context.getBean(CollectiveTemplate.class);
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                try {
                    answer(rank.execute(line.split(" ", -1)));
                } catch (CollectiveException e) {
                    answer(e.getClass().getSimpleName() + " " + e.ranks() + " "
                            + e.getMessage().replace('\n', ' '));
                }
            }
        }
    }

    @Bean(destroyMethod = "shutdown")
    @ConditionalOnProperty("hazelcast-at")
    static HazelcastInstance client(@Value("${hazelcast-at}") String address) {
        ClientConfig config = new ClientConfig().setProperty("hazelcast.logging.type", "none");
        config.getNetworkConfig().addAddress(address).getAutoDetectionConfig().setEnabled(false);
        return HazelcastClient.newHazelcastClient(config);
    }

    @EventListener
    void log(ClusterEvent event) {
        System.out.println("event " + event);
    }

    private Object execute(String[] words) {
        return switch (words[0]) {
            case "place" -> place();
            case "sum" -> group.allReduce(group.rank() + 1, ReduceOp.SUM);
            case "add" -> group.allReduce(Long.parseLong(words[1]), ReduceOp.SUM);
            case "churn" ->
                reduceForever(
                        words[1].equals("shared")
                                ? group.allocate(DataType.FLOAT64, LARGE_COUNT)
                                : TypedBuffer.of(new double[LARGE_COUNT]));
            case "reduce" -> reduce(new double[Integer.parseInt(words[1]) / Double.BYTES]);
            case "lanes" -> new Inspector(context.getBean(World.class)).lanes().orElseThrow();
            case "differ" -> makeMismatchedCalls(words[1]);
            case "recover" -> {
                context.getBean(CollectiveCluster.class).recover();
                yield place();
            }
            case "shrink" -> {
                group = group.shrink();
                yield place();
            }
            case "health" ->
                context.getBean("collectivesHealthIndicator", HealthIndicator.class)
                        .health();
            default -> throw new IllegalArgumentException(words[0]);
        };
    }

    private String place() {
        return "rank %d of %d in epoch %d"
                .formatted(
                        group.rank(),
                        group.size(),
                        context.getBean(CollectiveCluster.class).epoch());
    }

    /** Reduces the array, and returns the distinct values of the result. */
    private String reduce(double[] values) {
        Arrays.fill(values, group.rank() + 1);
        group.allReduce(values, ReduceOp.SUM);
        return DoubleStream.of(values).distinct().mapToObj(String::valueOf).collect(joining(" "));
    }

    /**
     * Reduces until a call throws. It answers after the first call, and {@code main} answers again with the exception.
     */
    private String reduceForever(TypedBuffer data) {
        for (boolean first = true; ; first = false) {
            group.allReduce(data, data, ReduceOp.SUM);
            if (first) {
                answer("churning");
            }
        }
    }

    /** Rank 0 makes a different call from the other ranks. A rank that only sends sees the mismatch at the barrier. */
    private String makeMismatchedCalls(String in) {
        try (CollectiveGroup copy = group.duplicate()) {
            boolean odd = copy.rank() == 0;
            switch (in) {
                case "count" -> copy.allReduce(new float[odd ? 100 : 200], ReduceOp.SUM);
                case "algorithm" -> copy.allReduce(new float[odd ? 1 : 1 << 20], ReduceOp.SUM);
                case "type" -> {
                    TypedBuffer data = odd ? TypedBuffer.of(new int[100]) : TypedBuffer.of(new float[100]);
                    copy.allReduce(data, data, ReduceOp.SUM);
                }
                case "operator" -> copy.allReduce(new float[100], odd ? ReduceOp.MAX : ReduceOp.SUM);
                case "root" -> copy.broadcast(new float[100], odd ? 1 : 0);
                case "operation" -> {
                    if (odd) {
                        copy.broadcast(new float[100], 3);
                    } else {
                        copy.allReduce(new float[100], ReduceOp.SUM);
                    }
                }
                default -> throw new IllegalArgumentException(in);
            }
            copy.barrier();
            return "no error";
        }
    }

    private static void answer(Object text) {
        System.out.println("@" + text);
    }
}
