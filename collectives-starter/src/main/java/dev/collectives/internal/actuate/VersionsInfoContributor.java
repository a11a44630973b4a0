package dev.collectives.internal.actuate;

import dev.collectives.CollectiveVersions;
import org.springframework.boot.actuate.info.Info;
import org.springframework.boot.actuate.info.InfoContributor;

/** Adds this process's versions to Actuator's {@code info}. */
public record VersionsInfoContributor(CollectiveVersions versions) implements InfoContributor {
    @Override
    public void contribute(Info.Builder info) {
        info.withDetail("collectives", versions);
    }
}
