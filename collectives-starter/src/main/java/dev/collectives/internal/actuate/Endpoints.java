package dev.collectives.internal.actuate;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.inspect.Report;
import java.util.Map;
import java.util.Optional;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.lang.Nullable;

/** The read-only Actuator endpoints. */
@SuppressWarnings("deprecation") // Spring Boot 3.5 takes a parameter for optional only with Spring's own Nullable.
public final class Endpoints {
    private Endpoints() {}

    private static Object orUnavailable(Optional<? extends Report> report) {
        return report.isPresent() ? report.get() : Map.of("unavailable", Inspector.UNAVAILABLE);
    }

    @Endpoint(id = "collectives")
    public record CollectivesEndpoint(Inspector inspector) {
        @ReadOperation
        public Object read() {
            return inspector.status();
        }
    }

    @Endpoint(id = "flightrecorder")
    public record FlightRecorderEndpoint(Inspector inspector) {
        /** Returns the flight record, or with the format {@code trace} a timeline for Chrome or Perfetto. */
        @ReadOperation
        public Object read(@Nullable String format) {
            if (format != null && !format.equals("trace")) {
                throw new InvalidEndpointRequestException(
                        "The only other format is trace", "The only other format is trace");
            }
            return orUnavailable(format == null ? inspector.flight() : inspector.timeline());
        }
    }

    @Endpoint(id = "lanes")
    public record LanesEndpoint(Inspector inspector) {
        @ReadOperation
        public Object read() {
            return orUnavailable(inspector.lanes());
        }
    }

    @Endpoint(id = "rcache")
    public record RcacheEndpoint(Inspector inspector) {
        @ReadOperation
        public Object read() {
            return orUnavailable(inspector.rcache());
        }
    }

    @Endpoint(id = "topology")
    public record TopologyEndpoint(Inspector inspector) {
        @ReadOperation
        public Object read() {
            return orUnavailable(inspector.topology());
        }
    }

    @Endpoint(id = "protocols")
    public record ProtocolsEndpoint(Inspector inspector) {
        /** Returns the selection tables, or with {@code bytes} an explanation of the choices at that size. */
        @ReadOperation
        public Object read(@Nullable Long bytes, @Nullable String op, @Nullable String memory) {
            try {
                return orUnavailable(
                        bytes == null
                                ? inspector.protocols()
                                : inspector.explain(
                                        requireNonNullElse(op, "allreduce"),
                                        bytes,
                                        requireNonNullElse(memory, "heap")));
            } catch (IllegalArgumentException e) {
                throw new InvalidEndpointRequestException(
                        String.valueOf(e.getMessage()), String.valueOf(e.getMessage()), e);
            }
        }
    }
}
