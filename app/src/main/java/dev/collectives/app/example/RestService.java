package dev.collectives.app.example;

import dev.collectives.CollectiveJob;
import dev.collectives.CollectiveJobs;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import java.time.Duration;
import java.util.stream.LongStream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.hazelcast.autoconfigure.HazelcastAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.shell.core.autoconfigure.SpringShellAutoConfiguration;
import org.springframework.web.client.RestClient;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** A request that comes to one rank, and that all ranks work on. */
final class RestService {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private RestService() {}

    /** Every rank has the job. */
    static final class Jobs {
        @Bean
        CollectiveJob<Integer, Long> squares() {
            return (world, limit) -> world.allReduce(
                    LongStream.rangeClosed(1, limit)
                            .filter(number -> number % world.size() == world.rank())
                            .map(number -> number * number)
                            .sum(),
                    ReduceOp.SUM);
        }
    }

    /** Any rank may have the endpoint. */
    @EnableAutoConfiguration(exclude = {SpringShellAutoConfiguration.class, HazelcastAutoConfiguration.class})
    static final class Web {
        @Bean
        RouterFunction<ServerResponse> routes(CollectiveJobs jobs) {
            return RouterFunctions.route()
                    .GET(
                            // Up to six digits, so that the sum fits a long.
                            "/squares/{limit:\\d{1,6}}",
                            request -> ServerResponse.async(jobs.submit(
                                            "squares", Integer.valueOf(request.pathVariable("limit")), Long.class)
                                    .thenApply(sum -> ServerResponse.ok().body(sum))))
                    .build();
        }
    }

    /** Rank 0 serves one request, which it makes itself. */
    static String run(CollectiveTemplate world, ConfigurableApplicationContext rank) {
        String answer = "";
        if (world.rank() == 0) {
            try (var web = new SpringApplicationBuilder(Web.class)
                    .parent(rank)
                    .run(
                            "--spring.config.location=classpath:collectives-app.properties",
                            "--spring.main.web-application-type=servlet",
                            "--server.address=127.0.0.1",
                            "--server.port=0")) {
                SimpleClientHttpRequestFactory connections = new SimpleClientHttpRequestFactory();
                connections.setConnectTimeout(TIMEOUT);
                connections.setReadTimeout(TIMEOUT);
                answer = RestClient.builder()
                        .requestFactory(connections)
                        .baseUrl("http://127.0.0.1:" + web.getEnvironment().getProperty("local.server.port"))
                        .build()
                        .get()
                        .uri("/squares/1000")
                        .retrieve()
                        .body(String.class);
            }
        }
        world.barrier();
        return "GET /squares/1000 gives " + answer;
    }
}
