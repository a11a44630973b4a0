package dev.collectives.internal.tooling.starter;

import dev.collectives.autoconfigure.CollectivesProperties;
import dev.collectives.internal.config.LinkSettings;
import dev.collectives.internal.config.Property;
import dev.collectives.internal.config.PropertyValues;
import dev.collectives.internal.config.Settings;
import dev.collectives.internal.ssl.BundleTls;
import dev.collectives.internal.tooling.SetupChecks;
import dev.collectives.ucx.UcxSettings;
import org.springframework.beans.factory.BeanFactory;

/** Makes {@link SetupChecks} from Spring's properties. It does not validate them, since the checks report what is wrong. */
public final class PropertyChecks {
    private PropertyChecks() {}

    public static SetupChecks of(CollectivesProperties properties, BeanFactory beans) {
        CollectivesProperties.Cluster cluster = properties.getCluster();
        CollectivesProperties.Ucx ucx = properties.getUcx();
        // UCX's settings omit the port range, because this host's ranks may need all of it.
        return new SetupChecks(
                cluster.getBindAddress().strip(),
                cluster.getMembers(),
                cluster.getPort(),
                device -> new UcxSettings(
                        ucx.getHome(),
                        ucx.getTransports(),
                        ucx.getNetDevices(),
                        device,
                        ucx.getConfig(),
                        false,
                        ucx.getUnpackDir()),
                () -> link(properties, beans));
    }

    private static LinkSettings link(CollectivesProperties properties, BeanFactory beans) {
        String bundle = properties.getTls().getBundle();
        PropertyValues values =
                new PropertyValues().set(Property.LINK, properties.getLink()).set(Property.TLS_BUNDLE, bundle);
        return new Settings(values, BundleTls.of(bundle, beans)).link();
    }
}
