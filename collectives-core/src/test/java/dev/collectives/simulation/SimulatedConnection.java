package dev.collectives.simulation;

import dev.collectives.internal.link.Connection;
import java.util.function.Consumer;

/** One process's connection to another. Control messages and heartbeats share a pipe, and each channel has its own. */
final class SimulatedConnection implements Connection {
    final SimulatedLink local;
    final SimulatedLink remote;
    private final SimulatedNetwork network;
    private final SimulatedNetwork.Pipe pipe;
    private final Consumer<String> onFailure;
    private boolean closed;

    SimulatedConnection(
            SimulatedNetwork network, SimulatedLink local, SimulatedLink remote, Consumer<String> onFailure) {
        this.network = network;
        this.local = local;
        this.remote = remote;
        this.onFailure = onFailure;
        pipe = network.new Pipe(local.process, remote.process);
    }

    @Override
    public void sendMessage(byte[] message) {
        local.process.mayPreempt();
        if (!closed) {
            network.onControlMessage(local.process, remote.process, message);
            pipe.send(() -> remote.receive(this, () -> remote.queueMessage(message)));
        }
    }

    @Override
    public void sendHeartbeat(long word) {
        if (!closed) {
            pipe.send(() -> remote.receive(this, () -> remote.handleHeartbeat(word)));
        }
    }

    /** Breaks the connection, and tells its owner at the link's next progress. */
    void fail(String reason) {
        if (!closed) {
            close();
            local.queueEvent(() -> onFailure.accept(reason));
        }
    }

    /** Stops sending, but lets all that is in flight arrive. */
    void shutDown() {
        closed = true;
        // Shared memory gives no sign when the other end goes.
        if (!network.loop.oneIn(4)) {
            pipe.send(() -> remote.resetConnectionTo(local));
        }
    }

    @Override
    public void close() {
        if (!closed) {
            network.truncate(local.process, remote.process);
            shutDown();
        }
    }

    @Override
    public boolean isClosed() {
        return closed;
    }

    @Override
    public boolean isEstablished() {
        return !closed;
    }

    @Override
    public boolean isTcpOnly() {
        return !closed;
    }
}
