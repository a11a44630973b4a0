package dev.collectives.internal.tooling;

import dev.collectives.internal.net.Tls;
import dev.collectives.internal.net.TlsReport;
import java.time.Duration;
import java.time.Instant;

/** Checks a rank's certificate, as a peer with the same trust would. */
final class TlsCheck {
    private static final Duration NOTICE = Duration.ofDays(7);

    private TlsCheck() {}

    static Check of(Tls tls, Instant now) {
        TlsReport own = tls.ownReport().orElseThrow();
        Instant expiry = Instant.parse(own.expires());
        if (expiry.isBefore(now)) {
            return Check.failed("TLS", own.describe(), "Renew the certificate, which has expired");
        }
        return tls.check()
                .map(failure -> Check.failed(
                        "TLS",
                        own.describe() + ". A peer with this rank's trust store would refuse it: "
                                + failure.getMessage(),
                        "Put the certificate's authority into the trust store"))
                .orElseGet(() -> Check.of(
                        "TLS",
                        expiry.isAfter(now.plus(NOTICE)),
                        Check.Result.WARNING,
                        own.describe(),
                        "Renew the certificate. No connection can be made once it has expired"));
    }
}
