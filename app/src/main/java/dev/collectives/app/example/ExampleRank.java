package dev.collectives.app.example;

import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ElasticRunner;
import dev.collectives.app.rank.RankProgram;
import java.io.PrintWriter;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/** One rank of an example. Rank 0 reports. */
class ExampleRank implements RankProgram<ExampleRank.Example> {
    enum Example {
        LOGISTIC,
        SORT,
        HEAT,
        ELASTIC,
        REST
    }

    /**
     * Adds the job beans. The other examples have none, because a world with jobs starts a recovery when a rank leaves.
     */
    @Import(RestService.Jobs.class)
    static final class WithJobs extends ExampleRank {
        WithJobs(ConfigurableApplicationContext context) {
            super(context);
        }
    }

    private final ConfigurableApplicationContext context;

    ExampleRank(ConfigurableApplicationContext context) {
        this.context = context;
    }

    @Override
    public void run(Example example, PrintWriter out) {
        CollectiveTemplate world = context.getBean(CollectiveTemplate.class);
        String result = switch (example) {
            case LOGISTIC -> LogisticRegression.run(world);
            case SORT -> SampleSort.run(world);
            case HEAT -> HeatStencil.run(world);
            case ELASTIC ->
                ElasticPrimes.run(context.getBean(ElasticRunner.class), context.getBean(CollectiveCluster.class));
            case REST -> RestService.run(world, context);
        };
        if (world.rank() == 0) {
            out.println(result);
        }
    }
}
