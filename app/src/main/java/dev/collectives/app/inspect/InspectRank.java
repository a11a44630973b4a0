package dev.collectives.app.inspect;

import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.app.rank.RankProgram;
import dev.collectives.internal.group.World;
import dev.collectives.internal.inspect.Explanation;
import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.inspect.Report;
import java.io.PrintWriter;
import java.util.Optional;
import tools.jackson.databind.json.JsonMapper;

/** One rank of an inspection. Rank 0 reports. */
final class InspectRank implements RankProgram<InspectRank.Task> {
    private static final int CALLS = 8;
    private static final int DOUBLES = 1 << 17;

    enum View {
        LANES,
        RCACHE,
        TOPOLOGY,
        PROTOCOLS,
        EXPLANATION,
        GRAPH
    }

    /** The last three say what to explain. */
    record Task(View view, boolean json, String operation, long bytes, String memory) {
        static Task of(View view, boolean json) {
            return new Task(view, json, "", 0, "");
        }
    }

    private final CollectiveTemplate world;
    private final Inspector inspector;

    InspectRank(World process) {
        world = process.template();
        inspector = new Inspector(process);
    }

    @Override
    public void run(Task task, PrintWriter out) {
        try (SharedBuffer shared = world.allocate(DataType.FLOAT64, DOUBLES)) {
            TypedBuffer sums = TypedBuffer.of(new double[DOUBLES]);
            world.allToAll(shared.slice(0, world.size()), sums.slice(0, world.size()));
            for (int call = 0; call < CALLS; call++) {
                world.allReduce(shared, sums, ReduceOp.SUM);
            }
            if (world.rank() == 0) {
                out.println(format(task, report(task).orElseThrow()));
            }
            world.barrier();
        }
    }

    private Optional<? extends Report> report(Task task) {
        return switch (task.view) {
            case LANES -> inspector.lanes();
            case RCACHE -> inspector.rcache();
            case TOPOLOGY -> inspector.topology();
            case PROTOCOLS -> inspector.protocols();
            case EXPLANATION, GRAPH -> inspector.explain(task.operation, task.bytes, task.memory);
        };
    }

    private static String format(Task task, Report report) {
        if (task.view == View.GRAPH) {
            return ((Explanation) report).graphviz();
        }
        return task.json ? JsonMapper.shared().writeValueAsString(report) : report.text();
    }
}
