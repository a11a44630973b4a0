package dev.collectives.autoconfigure;

import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveJobs;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ElasticRunner;
import dev.collectives.ObjectCodec;
import dev.collectives.internal.actuate.CollectivesHealthIndicator;
import dev.collectives.internal.jobs.JobService;
import dev.collectives.internal.json.JacksonSupport;
import dev.collectives.internal.tooling.ServicePort;
import dev.collectives.internal.world.AdvertisedServices;
import dev.collectives.internal.world.World;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;

/**
 * Joins the world and offers it as the primary {@link CollectiveTemplate}, unless the application defines its own. A
 * {@link CollectiveGroup} bean does not count as one, since it is made from the world.
 */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "collectives.enabled", matchIfMissing = true)
@ConditionalOnMissingBean(value = CollectiveTemplate.class, ignored = CollectiveGroup.class)
@EnableConfigurationProperties(CollectivesProperties.class)
@Import({EndpointConfiguration.class, ObservationConfiguration.class})
public final class CollectivesAutoConfiguration {
    static final String WORLD = "collectivesWorld";

    CollectivesAutoConfiguration() {}

    @Bean
    static NamedGroupBeans collectivesNamedGroupBeans(Environment environment) {
        return new NamedGroupBeans(environment);
    }

    @Bean
    @ConditionalOnMissingBean
    ObjectCodec collectivesObjectCodec() {
        return new JacksonSupport().codec();
    }

    @Bean
    EventRelay collectivesEventRelay(ApplicationContext context) {
        return new EventRelay(context);
    }

    /** This bean is never lazy, because the other ranks wait for this one whether or not it has work yet. */
    @Bean
    @Lazy(false)
    ManagedWorld collectivesManagedWorld(
            CollectivesProperties properties,
            ObjectCodec codec,
            EventRelay events,
            JobBeans jobs,
            ObjectProvider<ServicePort> ports,
            ApplicationContext context) {
        for (String name : UnknownProperties.in(context.getEnvironment())) {
            LoggerFactory.getLogger(CollectivesProperties.class).warn("Ignoring the unknown property {}", name);
        }
        PropertyMapping.detect(properties, context.getEnvironment()::getProperty);
        AdvertisedServices services = new AdvertisedServices(
                !jobs.names().isEmpty(),
                ports.stream().collect(Collectors.toMap(ServicePort::name, ServicePort::port)));
        return new WorldFactory(properties, codec, events, services, context).create();
    }

    @Bean
    HungOperatorGuard collectivesHungOperatorGuard(ConfigurableApplicationContext context, ManagedWorld managed) {
        return new HungOperatorGuard(context, managed.world());
    }

    @Bean
    JobBeans collectivesJobBeans(ConfigurableListableBeanFactory beans) {
        return new JobBeans(beans);
    }

    /** This bean is never lazy, because a job that is submitted on another rank needs this rank too. */
    @Bean
    @Lazy(false)
    JobService collectivesJobService(ManagedWorld managed, JobBeans jobs) {
        return managed.world().startJobs(jobs);
    }

    @Bean
    @ConditionalOnMissingBean
    CollectiveJobs collectiveJobs(JobService service) {
        return service.jobs();
    }

    /** Exposes the internal world to tools that report on it. {@link ManagedWorld} closes it. */
    @Bean(name = WORLD, destroyMethod = "")
    World collectivesWorld(ManagedWorld managed) {
        return managed.world();
    }

    @Bean(destroyMethod = "")
    @Primary
    CollectiveTemplate collectiveTemplate(ManagedWorld managed) {
        return managed.world().template();
    }

    @Bean
    @ConditionalOnMissingBean
    CollectiveCluster collectiveCluster(ManagedWorld managed) {
        return managed.world().cluster();
    }

    @Bean
    @ConditionalOnMissingBean
    ElasticRunner elasticRunner(ManagedWorld managed) {
        return managed.world().elasticRunner();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(SanitizingFunction.class)
    static final class SecretConfiguration {
        @Bean
        SanitizingFunction collectivesSecretMask(CollectivesProperties properties) {
            return new SecretMask(properties.getCluster().getSecret());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static final class HealthConfiguration {

        @Bean
        @ConditionalOnEnabledHealthIndicator("collectives")
        @ConditionalOnMissingBean(name = {"collectivesHealthIndicator", "collectivesHealthContributor"})
        HealthIndicator collectivesHealthIndicator(ManagedWorld managed) {
            return new CollectivesHealthIndicator(managed.world()::status);
        }
    }
}
