/** Where a buffer's bytes lie. It stands below the API, so that buffers can hold a view without showing it. */
@NullMarked
package dev.collectives.internal.view;

import org.jspecify.annotations.NullMarked;
