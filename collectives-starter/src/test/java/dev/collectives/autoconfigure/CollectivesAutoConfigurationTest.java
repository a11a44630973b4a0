package dev.collectives.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ObjectCodec;
import dev.collectives.ReduceOp;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Planner;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.hazelcast.autoconfigure.HazelcastAutoConfiguration;
import org.springframework.boot.health.autoconfigure.registry.HealthContributorRegistryAutoConfiguration;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.registry.HealthContributorRegistry;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;

/** Tests which beans exist, and which properties are refused. No world here has a second rank. */
class CollectivesAutoConfigurationTest {
    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(CollectivesAutoConfiguration.class));

    @Test
    void theDefaultIsAPrimaryWorldOfOne() {
        runner.run(context -> {
            CollectiveTemplate world = context.getBean(CollectiveTemplate.class);

            assertThat(world.size()).isOne();
            assertThat(world.allReduce(7, ReduceOp.SUM)).isEqualTo(7);
            assertThat(context.getBeanFactory()
                            .getBeanDefinition("collectiveTemplate")
                            .isPrimary())
                    .isTrue();
        });
    }

    @Test
    void canBeTurnedOff() {
        runner.withPropertyValues("collectives.enabled=false")
                .run(context -> assertThat(context)
                        .doesNotHaveBean(CollectiveTemplate.class)
                        .doesNotHaveBean(HealthIndicator.class));
    }

    @Test
    void backsOffFromTheApplicationsOwnTemplate() {
        runner.withBean("own", CollectiveTemplate.class, () -> unusable(CollectiveTemplate.class))
                .run(context -> assertThat(context)
                        .hasSingleBean(CollectiveTemplate.class)
                        .hasBean("own")
                        .doesNotHaveBean(ManagedWorld.class)
                        .doesNotHaveBean(HealthIndicator.class));
    }

    @Test
    void aGroupBeanIsMadeFromTheWorldAndDoesNotReplaceIt() {
        runner.withUserConfiguration(OwnGroup.class).run(context -> {
            assertThat(context.getBean("own", CollectiveGroup.class).size()).isOne();
            assertThat(context.getBean(CollectiveTemplate.class)).isSameAs(context.getBean("collectiveTemplate"));
        });
    }

    static final class OwnGroup {
        @Bean
        CollectiveGroup own(CollectiveTemplate world) {
            return world.duplicate();
        }
    }

    @Test
    void aNamedGroupIsInjectedByItsQualifier() {
        record Service(
                CollectiveTemplate world, @Qualifier("node") CollectiveTemplate local) {}

        runner.withPropertyValues("collectives.groups.node.split-by=host", "collectives.groups.copy=")
                .withBean(Service.class)
                .run(context -> {
                    Service service = context.getBean(Service.class);
                    assertThat(service.world()).isSameAs(context.getBean("collectiveTemplate"));
                    assertThat(service.local()).isSameAs(context.getBean("node"));
                    assertThat(service.local().allReduce(7, ReduceOp.SUM)).isEqualTo(7);
                    assertThat(context.getBeanNamesForType(CollectiveTemplate.class))
                            .containsExactlyInAnyOrder("collectiveTemplate", "node", "copy");
                });
    }

    @Test
    void anObjectCodecBeanReplacesJson() {
        ObjectCodec shouting = new ObjectCodec() {
            @Override
            public byte[] encode(Object value, Type type) {
                return value.toString().toUpperCase(Locale.ROOT).getBytes(UTF_8);
            }

            @Override
            public Object decode(byte[] bytes, Type type) {
                return new String(bytes, UTF_8);
            }
        };

        runner.run(context -> assertThat(
                        context.getBean(CollectiveTemplate.class).objects().allGather("hi", String.class))
                .containsExactly("hi"));
        runner.withBean(ObjectCodec.class, () -> shouting).run(context -> {
            assertThat(context).hasSingleBean(ObjectCodec.class);
            assertThat(context.getBean(CollectiveTemplate.class).objects().allGather("hi", String.class))
                    .containsExactly("HI");
        });
    }

    @Test
    void aPlannerMayNotTakeABuiltInName() {
        runner.withBean(Planner.class, () -> new StarBroadcast("tree", Cost.NONE))
                .run(context -> assertAnalysis(context, "named 'tree'", "Give each Planner a name"));
    }

    @Test
    void joinsEvenWhenBeansAreLazy() {
        runner.withInitializer(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                .run(context -> assertThat(context.getBeanFactory().getSingletonNames())
                        .contains("collectivesManagedWorld")
                        .doesNotContain("collectiveTemplate"));
    }

    @Test
    void theHealthContributorIsNamedCollectives() {
        runner.withConfiguration(AutoConfigurations.of(HealthContributorRegistryAutoConfiguration.class))
                .run(context -> assertThat(
                                context.getBean(HealthContributorRegistry.class).getContributor("collectives"))
                        .isSameAs(context.getBean(HealthIndicator.class)));
    }

    @Test
    void healthIsOptional() {
        runner.withClassLoader(new FilteredClassLoader("org.springframework.boot.health"))
                .run(context -> assertThat(context)
                        .hasSingleBean(CollectiveTemplate.class)
                        .doesNotHaveBean("collectivesHealthIndicator"));
        runner.withPropertyValues("management.health.collectives.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(HealthIndicator.class));
    }

    @Test
    void bootsOwnHazelcastStaysOff() {
        runner.withConfiguration(AutoConfigurations.of(HazelcastAutoConfiguration.class))
                .run(context -> assertThat(context)
                        .hasSingleBean(CollectiveTemplate.class)
                        .doesNotHaveBean(HazelcastInstance.class));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cluster.size=0                | '0' is not a valid collectives.cluster.size | 1 or more
            cluster.rank=1                | collectives.cluster.rank                    | from 0 to 0
            cluster.rank=-1               | collectives.cluster.rank                    | from 0 to 0
            cluster.name=                 | collectives.cluster.name                    | a name
            cluster.port=70000            | collectives.cluster.port                    | from 1 to 65535
            cluster.members=a:b           | 'a:b' is not a valid                        | host:port
            cluster.members=a:1 b:2       | 'a:1 b:2' is not a valid                    | commas
            cluster.members=a:99999       | collectives.cluster.members                 | host:port
            cluster.bind-address=0.0.0.0  | collectives.cluster.bind-address            | 127.0.0.1 (lo)
            cluster.join-timeout=0s       | collectives.cluster.join-timeout            | above zero
            algorithm.allreduce=rign      | collectives.algorithm.all-reduce            | rabenseifner, ring
            algorithm.broadcast=tree:1    | 'tree:1' is not a valid                     | 2 or more
            algorithm.allreduce=ring:3    | 'ring:3' is not a valid                     | tree[:radix]
            algorithm.sum=ring            | collectives.algorithm.sum                   | allReduce
            groups.rows.color=-1          | collectives.groups.rows.color               | from 0
            groups.rows.color=2147483648  | collectives.groups.rows.color               | from 0
            groups.rows.color=red         | collectives.groups.rows.color               | whole number
            groups.rows.colour=1          | collectives.groups.rows.colour              | <name>.color
            groups.rows=host              | collectives.groups.rows                     | <name>.split-by
            groups.rows.split-by=rack     | collectives.groups.rows.split-by            | host or socket
            groups.collectiveTemplate=    | a bean 'collectiveTemplate'                 | another name
            groups.environment=           | a bean 'environment'                        | another name
            timeout=-1s                   | collectives.timeout                         | above zero
            timeout=999999d               | collectives.timeout                         | 100 years
            ucx.port-range=7100-7000      | collectives.ucx.port-range                  | 7000-7100
            ucx.port-range=any            | collectives.ucx.port-range                  | 7000-7100
            """, quoteCharacter = '"')
    void aBadValueGetsItsCauseAndItsFix(String property, String cause, String fix) {
        runner.withPropertyValues("collectives.cluster.size=1", "collectives." + property)
                .run(context -> assertAnalysis(context, cause, fix));
    }

    @Test
    void theSizeIsRequiredWhereMembersAreListed() {
        runner.withPropertyValues("collectives.cluster.members=127.0.0.1:5701")
                .run(context -> assertAnalysis(context, "though collectives.cluster.members is", "cluster.size"));
    }

    @Test
    void theSizeIsRequiredBesideTheApplicationsOwnHazelcast() {
        ApplicationContextRunner withHazelcast = withHazelcast(runner, "own");

        withHazelcast.run(context -> assertAnalysis(context, "has a HazelcastInstance", "cluster.size"));
        withHazelcast
                .withPropertyValues("collectives.cluster.size=1")
                .run(context -> assertThat(context).hasSingleBean(CollectiveTemplate.class));
    }

    @Test
    void ofTwoHazelcastInstancesNoneIsGuessed() {
        withHazelcast(withHazelcast(runner, "cache"), "sessions")
                .withPropertyValues("collectives.cluster.size=2")
                .run(context -> assertAnalysis(context, "[cache, sessions]", "@Primary"));
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aMistypedNameIsPointedOut(CapturedOutput output) {
        runner.withPropertyValues("collectives.cluster.szie=4", "collectives.ucx.config.ANYTHING=1")
                .run(context -> assertThat(output)
                        .contains("unknown property collectives.cluster.szie")
                        .doesNotContainIgnoringCase("anything"));
    }

    private static void assertAnalysis(AssertableApplicationContext context, String cause, String fix) {
        assertThat(context).hasFailed();
        FailureAnalysis analysis = new CollectivesFailureAnalyzer().analyze(context.getStartupFailure());
        assertThat(analysis.getDescription()).contains(cause);
        assertThat(analysis.getAction()).contains(fix);
    }

    private static ApplicationContextRunner withHazelcast(ApplicationContextRunner runner, String name) {
        return runner.withBean(name, HazelcastInstance.class, () -> unusable(HazelcastInstance.class));
    }

    private static <T> T unusable(Class<T> type) {
        Object identity = new Object();
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (_, method, arguments) -> method.invoke(identity, arguments)));
    }
}
