package dev.collectives;

/** Work for an {@link ElasticRunner}. It may be entered many times, with another rank and size each time. */
@FunctionalInterface
public interface ElasticJob<S> {
    /** Continues from {@code state.get()}. It must let a {@link CollectiveException} escape, directly or as a cause. */
    S run(CollectiveTemplate collectives, ElasticState<S> state) throws Exception;
}
