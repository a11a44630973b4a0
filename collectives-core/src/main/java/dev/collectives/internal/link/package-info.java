/** Moving one transfer to one peer. A link never waits: it does what it can, and says whether that was anything. */
@NullMarked
package dev.collectives.internal.link;

import org.jspecify.annotations.NullMarked;
