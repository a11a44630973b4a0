package dev.collectives.internal.tooling.starter;

import dev.collectives.internal.net.Tls;
import dev.collectives.internal.ssl.BundleTls;
import dev.collectives.internal.tooling.SocketSecurity;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** Gives a tool the SSL bundle that {@code collectives.tls.bundle} names. A tool's context has no auto-configuration. */
@Import(TlsBeans.Bundles.class)
public final class TlsBeans {
    private static final String BUNDLE = "collectives.tls.bundle";

    /** Binding the bundles takes time, which a command without TLS is spared. */
    @ConditionalOnProperty(BUNDLE)
    @Import(SslAutoConfiguration.class)
    static final class Bundles {}

    private TlsBeans() {}

    /** Throws {@link IllegalArgumentException} if the bundle cannot be used. */
    public static SocketSecurity security(Environment environment, BeanFactory beans) {
        Tls tls = BundleTls.of(environment.getProperty(BUNDLE), beans);
        return tls == null ? SocketSecurity.NONE : tls::secure;
    }
}
