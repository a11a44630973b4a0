package dev.collectives.autoconfigure;

import dev.collectives.internal.actuate.CollectivesMetrics;
import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.shell.ViewCommands;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.shell.core.command.CommandRegistry;

/** Defines meters if the application has Micrometer, and shell commands if it has Spring Shell. */
@Configuration(proxyBeanMethods = false)
final class ObservationConfiguration {
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static final class Metrics {
        @Bean
        MeterBinder collectivesMetrics(ManagedWorld managed) {
            return new CollectivesMetrics(managed.world());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(CommandRegistry.class)
    static final class Shell {
        /**
         * Registers the commands after all singletons exist, so that the application's own commands keep their names.
         */
        @Bean
        SmartInitializingSingleton collectivesShellCommands(
                ObjectProvider<CommandRegistry> registry, ManagedWorld managed) {
            return () -> registry.ifUnique(commands -> ViewCommands.register(commands, new Inspector(managed.world())));
        }
    }
}
