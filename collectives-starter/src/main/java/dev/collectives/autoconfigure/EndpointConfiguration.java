package dev.collectives.autoconfigure;

import dev.collectives.internal.actuate.Endpoints;
import dev.collectives.internal.actuate.VersionsInfo;
import dev.collectives.internal.inspect.Inspector;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.info.ConditionalOnEnabledInfoContributor;
import org.springframework.boot.actuate.info.InfoContributor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Defines the endpoints that Boot's exposure and access rules allow. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
final class EndpointConfiguration {
    @Bean
    @ConditionalOnAvailableEndpoint
    Endpoints.Lanes collectivesLanesEndpoint(ManagedWorld managed) {
        return new Endpoints.Lanes(new Inspector(managed.world()));
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    Endpoints.Protocols collectivesProtocolsEndpoint(ManagedWorld managed) {
        return new Endpoints.Protocols(new Inspector(managed.world()));
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    Endpoints.Rcache collectivesRcacheEndpoint(ManagedWorld managed) {
        return new Endpoints.Rcache(new Inspector(managed.world()));
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    Endpoints.Topology collectivesTopologyEndpoint(ManagedWorld managed) {
        return new Endpoints.Topology(new Inspector(managed.world()));
    }

    @Bean
    @ConditionalOnEnabledInfoContributor("collectives")
    InfoContributor collectivesInfoContributor(ManagedWorld managed) {
        return new VersionsInfo(managed.world().versions());
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    Endpoints.Collectives collectivesEndpoint(ManagedWorld managed) {
        return new Endpoints.Collectives(new Inspector(managed.world()));
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    Endpoints.FlightRecorder collectivesFlightRecorderEndpoint(ManagedWorld managed) {
        return new Endpoints.FlightRecorder(new Inspector(managed.world()));
    }
}
