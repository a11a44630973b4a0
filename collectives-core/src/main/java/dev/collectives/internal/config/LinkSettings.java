package dev.collectives.internal.config;

import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.net.Tls;
import dev.collectives.internal.net.TlsReport;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.ucx.Platform;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * The link that reaches every peer.
 *
 * @param tls null if connections are in the clear
 */
public record LinkSettings(LinkKind kind, @Nullable Tls tls) {
    public static final LinkSettings UCX = new LinkSettings(LinkKind.UCX, null);
    public static final LinkSettings SOCKET = new LinkSettings(LinkKind.SOCKET, null);

    /** The setting's name among those that ranks compare. A rank on UCX leaves it out, as earlier releases do. */
    private static final String AGREED = Property.PREFIX + "." + Property.LINK.key();

    static LinkSettings of(PropertyValues values, @Nullable Tls tls) {
        LinkKind kind = switch (values.text(Property.LINK).toLowerCase(Locale.ROOT)) {
            case "" -> Platform.RUNS_UCX && tls == null ? LinkKind.UCX : LinkKind.SOCKET;
            case "ucx" -> LinkKind.UCX;
            case "socket" -> LinkKind.SOCKET;
            default -> throw values.refusal(Property.LINK, "ucx or socket");
        };
        if (tls != null && kind == LinkKind.UCX) {
            throw new InvalidPropertyException(
                    "collectives.link is ucx, which cannot use TLS.", "Set collectives.link to socket, or remove it.");
        }
        if (tls != null && tls.ownReport().isEmpty()) {
            throw new InvalidPropertyException(
                    "This rank has no certificate that TLS 1.3 can use.",
                    "Give its SSL bundle or SSLContext a key store with a private key and its certificate.");
        }
        return new LinkSettings(kind, tls);
    }

    /** Returns whether this rank may call native code, and read what Linux says of the host. */
    public boolean isNative() {
        return kind == LinkKind.UCX;
    }

    /** Returns the cipher and this rank's certificate, or null without TLS. The first call after a reload takes a handshake. */
    public @Nullable TlsReport tlsReport() {
        return tls == null ? null : tls.ownReport().orElse(null);
    }

    Map<String, String> agreed() {
        return isNative() ? Map.of() : Map.of(AGREED, describe());
    }

    public String describe() {
        return kind.label() + (tls == null ? "" : " with TLS");
    }

    /**
     * Returns a process's settings in the order in which to compare them. The link comes first, since ranks that differ in
     * it differ in others too.
     */
    public static SequencedMap<String, String> toCompare(MemberRecord process) {
        SequencedMap<String, String> settings = new LinkedHashMap<>(Map.of(AGREED, UCX.describe()));
        settings.putAll(process.agreed());
        return settings;
    }
}
