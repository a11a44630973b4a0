package dev.collectives.internal.tooling;

/**
 * A port on the bind address that is published in the process's record, for tools to find. The starter collects beans
 * of this type.
 */
public record ServicePort(String name, int port) {}
