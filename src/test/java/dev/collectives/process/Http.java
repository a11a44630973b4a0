package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One process's web server, on loopback. */
record Http(int port) {
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    CompletableFuture<HttpResponse<String>> request(String path) {
        return CLIENT.sendAsync(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                        .timeout(Duration.ofMinutes(3))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    String text(String path) {
        return request(path).join().body();
    }

    JsonNode actuator(String endpoint) {
        return JsonMapper.shared().readTree(text("/actuator/" + endpoint));
    }

    /** Repeats the request until the body matches, and returns that body. */
    String await(String path, String regex) throws InterruptedException {
        for (Instant end = Instant.now().plusSeconds(RankProcess.TIMEOUT_SECONDS); ; Thread.sleep(200)) {
            String answer = request(path)
                    .thenApply(HttpResponse::body)
                    .exceptionally(Throwable::toString)
                    .join();
            if (Pattern.compile(regex).matcher(answer).find()) {
                return answer;
            }
            assertThat(Instant.now())
                    .as("when %s matches %s, and not: %.2000s", path, regex, answer)
                    .isBefore(end);
        }
    }
}
