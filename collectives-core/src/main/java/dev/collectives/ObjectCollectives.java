package dev.collectives;

import java.lang.reflect.Type;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Collectives on objects, which travel as the world's {@link ObjectCodec} encodes them. Every rank gets decoded copies,
 * even of its own value, so all hold equal results.
 *
 * <p>The JSON codec refuses a value that would arrive changed, such as one with a private field that JSON cannot reach,
 * or a subclass that the declared type does not list. Nothing of it is sent. The other ranks may already be waiting, so
 * the group fails on all of them, with a {@link CollectiveException} that names the rank, the field and the class. A
 * value must not change during the call.
 *
 * <p>In a world without a codec, every call throws {@link IllegalStateException} before it sends anything, and the
 * group stays usable.
 *
 * <p>The {@link Type} forms take generic types, such as {@code List<Point>}. Get one by reflection or from a type
 * token, such as Spring's {@code ParameterizedTypeReference}.
 */
public interface ObjectCollectives {

    /** Returns the root's value. The other ranks' values are ignored. */
    <T> T broadcast(@Nullable T value, Class<T> type, int root);

    <T> T broadcast(@Nullable T value, Type type, int root);

    /** Returns every rank's value on the root, in rank order, and an empty list elsewhere. */
    <T> List<T> gather(T value, Class<T> type, int root);

    <T> List<T> gather(T value, Type type, int root);

    /** Returns this rank's element of the root's list. The other ranks' lists are ignored. */
    <T> T scatter(@Nullable List<T> values, Class<T> type, int root);

    <T> T scatter(@Nullable List<T> values, Type type, int root);

    /** Returns every rank's value, in rank order. */
    <T> List<T> allGather(T value, Class<T> type);

    <T> List<T> allGather(T value, Type type);

    /** Folds every rank's value, in rank order. */
    <T> T allReduce(T value, Class<T> type, BinaryOperator<T> op);

    <T> T allReduce(T value, Type type, BinaryOperator<T> op);
}
