package dev.collectives.internal.net;

import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * What a TLS connection has agreed on, and one of its two certificates.
 *
 * @param expires the end of the certificate, or of an issuer's that it came with, as in 2027-01-31T12:00:00Z
 */
public record TlsReport(String protocol, String cipher, String subject, String expires) {
    static Optional<TlsReport> ofPeer(SSLSession session) {
        try {
            return of(session, session.getPeerCertificates());
        } catch (SSLPeerUnverifiedException e) {
            return Optional.empty();
        }
    }

    static Optional<TlsReport> of(SSLSession session, Certificate @Nullable [] chain) {
        List<X509Certificate> certificates = Stream.ofNullable(chain)
                .flatMap(Stream::of)
                .map(X509Certificate.class::cast)
                .toList();
        return certificates.stream()
                .map(certificate -> certificate.getNotAfter().toInstant())
                .min(Comparator.naturalOrder())
                .map(end -> new TlsReport(
                        session.getProtocol(),
                        session.getCipherSuite(),
                        certificates.getFirst().getSubjectX500Principal().getName(),
                        end.toString()));
    }

    public String describe() {
        return "%s with %s. The certificate of %s expires at %s".formatted(protocol, cipher, subject, expires);
    }
}
