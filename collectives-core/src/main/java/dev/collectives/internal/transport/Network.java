package dev.collectives.internal.transport;

import dev.collectives.internal.link.ControlLink;

/** How a process reaches the others: the link that carries its messages, and the way to ask whether they still run. */
public record Network(ControlLink link, LivenessService liveness) {}
