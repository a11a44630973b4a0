package dev.collectives.internal.tooling.starter;

import dev.collectives.internal.tooling.LocalRank;
import dev.collectives.internal.world.World;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Gives a Spring rank that imports this class its {@link LocalRank}. */
@Import(TlsBeans.class)
public final class ToolingBeans {
    @Bean
    static LocalRank collectivesLocalRank(World world) {
        return new LocalRank(world);
    }
}
