/**
 * The CUDA driver for the JVM. It needs no toolkit, loads {@code libcuda.so.1} on first use, and knows no collective.
 * Everything here is thread-safe, and throws {@link dev.collectives.cuda.CudaException}.
 */
@NullMarked
package dev.collectives.cuda;

import org.jspecify.annotations.NullMarked;
