package dev.collectives.internal.net;

import java.io.IOException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.BadPaddingException;

/** TLS has refused a peer, or the peer has refused this process. The message is a clause that says why, of the peer as "it". */
public final class TlsFailure extends IOException {
    static final String CHANGED = "TLS has found that bytes were changed on their way";

    private static final long serialVersionUID = 1;

    /** The JDK has no types for the alerts that it receives, nor for a missing certificate. */
    private static final Pattern CERTIFICATE_ALERT = Pattern.compile("fatal alert: (\\w*certificate\\w*|unknown_ca)");

    TlsFailure(String reason) {
        super(reason);
    }

    private TlsFailure(String reason, Exception cause) {
        super(reason, cause);
    }

    public static TlsFailure of(Exception failure) {
        List<Throwable> causes = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .toList();
        String detail = String.valueOf(causes.getLast().getMessage());
        Matcher alert = CERTIFICATE_ALERT.matcher(detail);
        if (alert.find()) {
            return new TlsFailure("it has refused this rank's certificate (%s)".formatted(alert.group(1)), failure);
        }
        if (causes.stream().anyMatch(CertificateExpiredException.class::isInstance)) {
            return new TlsFailure("its certificate has expired (%s)".formatted(detail), failure);
        }
        if (causes.stream().anyMatch(CertificateException.class::isInstance) || detail.contains("certificate chain")) {
            return new TlsFailure("it has no certificate that this rank trusts (%s)".formatted(detail), failure);
        }
        if (causes.stream().anyMatch(BadPaddingException.class::isInstance) || detail.contains("bad_record_mac")) {
            return new TlsFailure(CHANGED, failure);
        }
        if (detail.contains("No available authentication scheme")) {
            return new TlsFailure("this rank has no certificate with a key that both can use", failure);
        }
        return new TlsFailure(
                "TLS has failed, as it does if a rank has no usable certificate (%s)".formatted(detail), failure);
    }
}
