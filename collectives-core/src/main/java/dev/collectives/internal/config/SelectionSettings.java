package dev.collectives.internal.config;

import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.transport.AttachmentCache;
import org.jspecify.annotations.Nullable;

/**
 * The inputs to the choice of algorithms and protocols.
 *
 * @param host the identity of this process's host; null to detect it
 */
public record SelectionSettings(Profile profile, @Nullable String host, AttachmentCache.Limits attachments) {
    public static final SelectionSettings DEFAULT = Settings.DEFAULT.selection();
}
