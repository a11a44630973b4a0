package dev.collectives.internal.group;

/** A bean of this type has a port on the bind address published with the process's record, for tools to find. */
public record ServicePort(String name, int port) {}
