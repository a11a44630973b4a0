package dev.collectives.autoconfigure;

import dev.collectives.internal.actuate.Endpoints;
import dev.collectives.internal.actuate.VersionsInfoContributor;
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
    Endpoints.LanesEndpoint collectivesLanesEndpoint(ManagedWorld managed) {
        return new Endpoints.LanesEndpoint(new Inspector(managed.world()));
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    Endpoints.ProtocolsEndpoint collectivesProtocolsEndpoint(ManagedWorld managed) {
        return new Endpoints.ProtocolsEndpoint(new Inspector(managed.world()));
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    Endpoints.RcacheEndpoint collectivesRcacheEndpoint(ManagedWorld managed) {
        return new Endpoints.RcacheEndpoint(new Inspector(managed.world()));
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    Endpoints.TopologyEndpoint collectivesTopologyEndpoint(ManagedWorld managed) {
        return new Endpoints.TopologyEndpoint(new Inspector(managed.world()));
    }

    @Bean
    @ConditionalOnEnabledInfoContributor("collectives")
    InfoContributor collectivesInfoContributor(ManagedWorld managed) {
        return new VersionsInfoContributor(managed.world().versions());
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    Endpoints.CollectivesEndpoint collectivesEndpoint(ManagedWorld managed) {
        return new Endpoints.CollectivesEndpoint(new Inspector(managed.world()));
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    Endpoints.FlightRecorderEndpoint collectivesFlightRecorderEndpoint(ManagedWorld managed) {
        return new Endpoints.FlightRecorderEndpoint(new Inspector(managed.world()));
    }
}
