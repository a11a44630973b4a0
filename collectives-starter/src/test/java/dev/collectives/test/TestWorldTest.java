package dev.collectives.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.autoconfigure.CollectivesAutoConfiguration;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

class TestWorldTest {
    @ImportAutoConfiguration(CollectivesAutoConfiguration.class)
    static final class Application implements InitializingBean {
        @Autowired
        CollectiveTemplate autowired;

        @Inject
        CollectiveTemplate injected;

        int sumAtStart;

        @Override
        public void afterPropertiesSet() {
            sumAtStart = injected.allReduce(autowired.rank() + 1, ReduceOp.SUM);
        }
    }

    @Test
    void beansMakeCallsAsTheyStartAndTheFirstFailureIsReported() {
        try (TestWorld world = TestWorld.start(3, Application.class)) {
            assertThat(world.<Integer>call(context -> context.getBean(Application.class).sumAtStart))
                    .containsExactly(6, 6, 6);

            assertThatThrownBy(() -> world.call(Duration.ofMillis(100), _ -> new CompletableFuture<>().get()))
                    .hasMessageStartingWith("Ranks [0, 1, 2] have not ended");

            Throwable failure = catchThrowable(() -> world.call(context -> {
                CollectiveTemplate collectives = context.getBean(CollectiveTemplate.class);
                if (collectives.rank() == 1) {
                    throw new IllegalArgumentException("mine");
                }
                return collectives.allReduce(1, ReduceOp.SUM);
            }));
            assertThat(failure).hasMessage("mine");
            assertThat(failure.getSuppressed()[0]).hasMessageContaining("Rank 1");
        }
    }

    @ImportAutoConfiguration(CollectivesAutoConfiguration.class)
    static final class ReducesOnDestroy implements DisposableBean {
        @Autowired
        CollectiveTemplate collectives;

        int sumAtEnd;

        @Override
        public void destroy() {
            sumAtEnd = collectives.allReduce(1, ReduceOp.SUM);
        }
    }

    @Test
    void beansMakeCallsAsTheyAreDestroyed() {
        List<ReducesOnDestroy> beans;
        try (TestWorld world = TestWorld.start(2, ReducesOnDestroy.class)) {
            beans = world.call(context -> context.getBean(ReducesOnDestroy.class));
        }
        assertThat(beans).map(bean -> bean.sumAtEnd).containsExactly(2, 2);
    }

    @Test
    void aContextThatCannotStartFailsTheStart() {
        assertThatThrownBy(() -> TestWorld.start(2, Application.class, "collectives.timeout=-1s"))
                .hasStackTraceContaining("collectives.timeout");
    }
}
