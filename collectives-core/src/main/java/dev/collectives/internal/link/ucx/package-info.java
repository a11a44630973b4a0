/**
 * The link through UCX's tagged messages. A tag is the receiver's number for the channel in 24 bits, then the signature in
 * 40. Both ends cut a transfer into the same fragments, and each decides for itself whether to stage them.
 */
@NullMarked
package dev.collectives.internal.link.ucx;

import org.jspecify.annotations.NullMarked;
