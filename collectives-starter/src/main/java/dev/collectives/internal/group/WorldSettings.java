package dev.collectives.internal.group;

import dev.collectives.ucx.UcxSettings;
import java.time.Duration;

/**
 * How a world runs, once its members are known.
 *
 * @param timeout the deadline of a call
 * @param sharedMemory false sends everything through UCX
 */
public record WorldSettings(Duration timeout, boolean sharedMemory, UcxSettings ucx) {}
