/** How processes exchange their records before the world exists. */
@NullMarked
package dev.collectives.internal.bootstrap;

import org.jspecify.annotations.NullMarked;
