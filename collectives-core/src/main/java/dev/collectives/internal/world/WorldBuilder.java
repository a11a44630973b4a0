package dev.collectives.internal.world;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.collectives.Bootstrap;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveWorld;
import dev.collectives.ObjectCodec;
import dev.collectives.internal.bootstrap.StaticRendezvous;
import dev.collectives.internal.config.InvalidPropertyException;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.config.JsonSupport;
import dev.collectives.internal.config.LauncherVariables;
import dev.collectives.internal.config.LinkSettings;
import dev.collectives.internal.config.Property;
import dev.collectives.internal.config.PropertyNames;
import dev.collectives.internal.config.PropertyValues;
import dev.collectives.internal.config.Settings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.net.Tls;
import dev.collectives.internal.time.Ticker;
import dev.collectives.plan.Planner;
import dev.collectives.ucx.FileDescriptors;
import dev.collectives.ucx.UcxSetupException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Joins a world without Spring or Hazelcast. */
public final class WorldBuilder implements CollectiveWorld.Builder {
    private final PropertyValues given = new PropertyValues();
    private final LauncherVariables launcher;
    private final Ticker ticker;
    private final List<Planner> planners = new ArrayList<>();
    private @Nullable ObjectCodec codec;
    private @Nullable Tls tls;

    /** Each source of settings takes precedence over those before it. */
    WorldBuilder(
            Map<String, String> defaults,
            Map<String, String> variables,
            Map<String, String> systemProperties,
            Ticker ticker) {
        this.ticker = ticker;
        launcher = new LauncherVariables(variables::get);
        defaults.forEach(this::property);
        PropertyNames.setFromVariables(given, variables);
        PropertyNames.setFromSystemProperties(given, systemProperties);
    }

    public static WorldBuilder ofThisProcess() {
        return ofThisProcess(Map.of());
    }

    /** Returns a builder in which some properties have other defaults. */
    public static WorldBuilder ofThisProcess(Map<String, String> defaults) {
        Properties system = System.getProperties();
        return new WorldBuilder(
                defaults,
                System.getenv(),
                system.stringPropertyNames().stream()
                        .collect(toMap(name -> name, name -> system.getProperty(name, ""))),
                Ticker.SYSTEM);
    }

    @Override
    public WorldBuilder property(String name, String value) {
        PropertyNames.set(given, requireNonNull(name, "name"), requireNonNull(value, () -> "the value of " + name));
        return this;
    }

    @Override
    public WorldBuilder codec(ObjectCodec codec) {
        this.codec = requireNonNull(codec, "codec");
        return this;
    }

    @Override
    public WorldBuilder planner(Planner planner) {
        planners.add(requireNonNull(planner, "planner"));
        return this;
    }

    @Override
    public WorldBuilder tls(SSLContext context) {
        tls = Tls.of(requireNonNull(context, "context"));
        return this;
    }

    /** Returns the link that the variable or the system property names, whatever else is set. */
    public static LinkSettings linkOfThisProcess() {
        String name = Property.PREFIX + "." + Property.LINK.key();
        String link = System.getProperty(name, System.getenv("COLLECTIVES_LINK"));
        return new Settings(new PropertyValues().set(Property.LINK, link)).link();
    }

    /** Returns the time that a join would have, for a caller that must meet the others before it. */
    public Duration joinTimeout() {
        return new Settings(given.copy().set(Property.RANK, null), tls)
                .joinDespiteBadValues()
                .timeout();
    }

    @Override
    public CollectiveWorld join() {
        PropertyValues values = given.copy();
        launcher.completeWithCoordinator(values);
        Settings settings = new Settings(values, tls);
        settings.requireSizeIfOthersAreNamed();
        settings.requireNoGrowth();
        JoinSettings join = settings.joinDespiteBadValues().with(ticker);
        if (join.size() == 1) {
            return alone(settings);
        }
        InetSocketAddress coordinator = settings.coordinator()
                .orElseThrow(() -> new InvalidPropertyException(
                        "collectives.cluster.coordinator is not set, so the %d ranks cannot find each other."
                                .formatted(join.size()),
                        "Set it on all ranks to the host of rank 0 and a free port, such as node1:29500."));
        return form(settings, StaticRendezvous.at(coordinator, join));
    }

    @Override
    public CollectiveWorld join(int rank, int size, Bootstrap bootstrap) {
        requireNonNull(bootstrap, "bootstrap");
        if (rank < 0 || rank >= size) {
            throw new IllegalArgumentException(
                    "The rank must be at least 0 and below the size, but the rank is %d and the size is %d"
                            .formatted(rank, size));
        }
        Settings settings = new Settings(given.copy().set(Property.RANK, rank).set(Property.SIZE, size), tls);
        settings.requireNoGrowth();
        StaticRendezvous rendezvous = StaticRendezvous.through(
                bootstrap, settings.joinDespiteBadValues().with(ticker));
        if (size == 1) {
            rendezvous.confirmAlone();
            return alone(settings);
        }
        return form(settings, rendezvous);
    }

    private CollectiveWorld alone(Settings settings) {
        return new JoinedWorld(World.alone(worldSettings(settings, settings.bindAddress()), AdvertisedServices.NONE));
    }

    private CollectiveWorld form(Settings settings, StaticRendezvous rendezvous) {
        try {
            // The JDK's network classes read files as they load, and stay broken if that fails.
            if (settings.usesUcx()) {
                FileDescriptors.requireEnoughToStart();
            }
        } catch (UcxSetupException e) {
            throw asCollectiveException(e);
        }
        World world =
                rendezvous.startOrTellOthers(() -> open(worldSettings(settings, rendezvous.bindAddress(settings))));
        List<CollectiveException> failures = new ArrayList<>();
        world.form(rendezvous.discovery(), first -> first.establish(rendezvous::timeLeft), failures::add);
        if (!failures.isEmpty()) {
            world.close();
            throw failures.getFirst();
        }
        return new JoinedWorld(world);
    }

    private WorldSettings worldSettings(Settings settings, InetAddress address) {
        return settings.world(
                        address, List.copyOf(planners), codec != null ? codec : JsonSupport.defaultCodec(), _ -> {})
                .with(ticker);
    }

    private static World open(WorldSettings settings) {
        try {
            return World.open(settings);
        } catch (UcxSetupException e) {
            throw asCollectiveException(e);
        }
    }

    /** The bridge's exception is not part of the API. */
    private static CollectiveException asCollectiveException(UcxSetupException e) {
        return new CollectiveException(e.problem() + " " + e.fix(), List.of(), e);
    }
}
