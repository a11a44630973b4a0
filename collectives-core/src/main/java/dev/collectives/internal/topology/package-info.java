/** Describes where ranks run: hosts, sockets, caches and PCIe devices. */
@NullMarked
package dev.collectives.internal.topology;

import org.jspecify.annotations.NullMarked;
