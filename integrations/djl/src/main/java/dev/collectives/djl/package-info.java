/** Data-parallel training with DJL. Start with {@link dev.collectives.djl.DataParallel}. */
@NullMarked
package dev.collectives.djl;

import org.jspecify.annotations.NullMarked;
