package dev.collectives.internal.link.ucx;

import dev.collectives.internal.link.Connection;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxEndpointReport;
import java.util.List;
import java.util.Optional;

/** Sends control messages and heartbeats as active messages of one UCX endpoint. */
record UcxConnection(UcxEndpoint endpoint) implements Connection {
    @Override
    public void sendMessage(byte[] message) {
        endpoint.sendMessage(message);
    }

    @Override
    public void sendHeartbeat(long word) {
        endpoint.sendHeartbeat(word);
    }

    @Override
    public boolean isEstablished() {
        return endpoint.isWireupComplete();
    }

    @Override
    public boolean isTcpOnly() {
        return report().stream()
                .flatMap(report -> report.lanes().stream())
                .map(UcxEndpointReport.Lane::transport)
                .distinct()
                .toList()
                .equals(List.of("tcp"));
    }

    @Override
    public Optional<UcxEndpointReport> report() {
        return endpoint.isClosed() ? Optional.empty() : Optional.of(endpoint.report());
    }

    @Override
    public boolean isClosed() {
        return endpoint.isClosed();
    }

    @Override
    public void close() {
        endpoint.close();
    }
}
