package dev.collectives.app.console;

import dev.collectives.CollectiveJobs;
import dev.collectives.app.cli.CommandException;
import dev.collectives.autoconfigure.CollectivesProperties;
import dev.collectives.internal.tooling.LocalRank;
import dev.collectives.internal.tooling.ReportQuery;
import dev.collectives.internal.tooling.ServicePort;
import dev.collectives.internal.tooling.starter.TlsBeans;
import dev.collectives.internal.tooling.starter.ToolingBeans;
import java.io.IOException;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/**
 * The beans that let a rank answer commands. This is not a {@code @Configuration}, so that the launching process's
 * component scan skips it.
 */
@Import(ToolingBeans.class)
public final class ConsoleBeans {
    static final String PORT = "app.console-port";

    /** The bean is lazy, so that it is created only after a launcher's variables have set the bind address. */
    @Bean
    @Lazy
    static ConsoleServer consoleServer(CollectivesProperties properties, Environment environment, BeanFactory beans)
            throws IOException {
        return new ConsoleServer(
                InetAddress.getByName(properties.getCluster().getBindAddress().strip()),
                environment.getProperty(PORT, Integer.class, 0),
                properties.getCluster().getSecret(),
                TlsBeans.security(environment, beans),
                System::nanoTime);
    }

    @Bean
    @Lazy
    static ServicePort consolePort(ConsoleServer server) {
        return new ServicePort(ConsoleServer.SERVICE, server.port());
    }

    @Bean
    static SmartInitializingSingleton consoleStart(LocalRank rank, ConsoleServer server, CollectiveJobs jobs) {
        return () ->
                server.start(request -> request.view() == null ? submit(jobs, request) : show(rank, request.view()));
    }

    private static CompletableFuture<ConsoleReply> show(LocalRank rank, ReportQuery view) {
        return CompletableFuture.supplyAsync(
                () -> rank.render(view)
                        .map(ConsoleReply::of)
                        .orElseGet(() -> new ConsoleReply(CommandException.FAILED, LocalRank.UNAVAILABLE)),
                Thread.ofPlatform().name("console-view").daemon()::start);
    }

    private static CompletableFuture<ConsoleReply> submit(CollectiveJobs jobs, ConsoleRequest request) {
        try {
            return jobs.submit(String.valueOf(request.job()), request.argument(), ConsoleReply.class);
        } catch (IllegalArgumentException | IllegalStateException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
