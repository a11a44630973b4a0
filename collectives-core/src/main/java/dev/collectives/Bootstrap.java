package dev.collectives;

import java.util.List;

/**
 * The application's own way to exchange a few kilobytes among its processes, such as a barrier task of Spark or a
 * key-value store. With it, {@link CollectiveWorld.Builder#join(int, int, Bootstrap)} needs no coordinator.
 */
@FunctionalInterface
public interface Bootstrap {
    /**
     * Returns every rank's bytes, in rank order. It is called once, on a thread of its own, which is interrupted if
     * the join ends first.
     */
    List<byte[]> allGather(byte[] mine) throws Exception;
}
