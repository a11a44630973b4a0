package dev.collectives.internal.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.ReduceOp;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.engine.exec.CallArgs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class CallArgsCacheTest {
    private final CallArgsCache cache = new CallArgsCache();

    @Test
    void aThreadReusesOneInstanceForEachKindOfCall() {
        CallArgs reduce = cache.get(Collective.REDUCE);

        assertThat(cache.get(Collective.GATHER).collective()).isEqualTo(Collective.GATHER);
        assertThat(cache.get(Collective.REDUCE)).isSameAs(reduce);
    }

    @Test
    void anotherThreadCannotChangeTheArgumentsOfACall() throws InterruptedException {
        CallArgs own = cache.get(Collective.REDUCE).op(ReduceOp.SUM).root(1);

        Thread.ofPlatform()
                .start(() -> cache.get(Collective.REDUCE).op(ReduceOp.MAX).root(2))
                .join();

        assertThat(own.op()).isSameAs(ReduceOp.SUM);
        assertThat(own.root()).isEqualTo(1);
    }
}
