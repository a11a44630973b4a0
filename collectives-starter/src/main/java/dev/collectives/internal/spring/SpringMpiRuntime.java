package dev.collectives.internal.spring;

import dev.collectives.CollectiveTemplate;
import dev.collectives.autoconfigure.CollectivesAutoConfiguration;
import dev.collectives.internal.mpi.MpiRuntime;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;

/** Gives an MPI program the starter's features, such as {@code application.properties} and Hazelcast. */
public final class SpringMpiRuntime implements MpiRuntime {
    private static final String HEADLESS = "java.awt.headless";

    private @Nullable ConfigurableApplicationContext context;

    @ImportAutoConfiguration(CollectivesAutoConfiguration.class)
    static final class MpiApplication {}

    @Override
    public CollectiveTemplate start(List<String> arguments, Runnable beforeClose) {
        boolean wasHeadlessSet = System.getProperty(HEADLESS) != null;
        context = new SpringApplicationBuilder(MpiApplication.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .logStartupInfo(false)
                .properties(Map.<String, Object>copyOf(DEFAULTS))
                .properties("logging.level.root=warn")
                .run(arguments.toArray(String[]::new));
        if (!wasHeadlessSet) {
            System.clearProperty(HEADLESS); // Boot sets it, and the program may want to open a window.
        }
        context.addApplicationListener(event -> {
            if (event instanceof ContextClosedEvent) {
                beforeClose.run();
            }
        });
        return context.getBean(CollectiveTemplate.class);
    }

    @Override
    public void close() {
        if (context != null) {
            context.close();
        }
    }
}
