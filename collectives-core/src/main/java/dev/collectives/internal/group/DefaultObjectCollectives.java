package dev.collectives.internal.group;

import dev.collectives.Layout;
import dev.collectives.ObjectCollectives;
import dev.collectives.Received;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.config.NoCodec;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs collectives on encoded objects. The type's name is part of each call's signature. */
@SuppressWarnings("TypeParameterUnusedInFormals") // With a Type, the caller is responsible for T.
final class DefaultObjectCollectives implements ObjectCollectives {
    private static final byte[] NOTHING = {};

    private final DefaultCollectiveTemplate template;

    DefaultObjectCollectives(DefaultCollectiveTemplate template) {
        this.template = template;
    }

    @Override
    public <T> T broadcast(@Nullable T value, Class<T> type, int root) {
        return broadcast(value, (Type) type, root);
    }

    @Override
    public <T> T broadcast(@Nullable T value, Type type, int root) {
        String name = checkedName("broadcast", type);
        return decode(countExchange().broadcast(name, isRoot(root) ? encode(value, type) : NOTHING, root), type);
    }

    @Override
    public <T> List<T> gather(T value, Class<T> type, int root) {
        return gather(value, (Type) type, root);
    }

    @Override
    public <T> List<T> gather(T value, Type type, int root) {
        String name = checkedName("gather", type);
        boolean isRoot = isRoot(root);
        Received all = countExchange().gather(name, TypedBuffer.of(encode(value, type)), root);
        return isRoot ? decodeAll(all, type) : List.of();
    }

    @Override
    public <T> T scatter(@Nullable List<T> values, Class<T> type, int root) {
        return scatter(values, (Type) type, root);
    }

    @Override
    public <T> T scatter(@Nullable List<T> values, Type type, int root) {
        String name = checkedName("scatter", type);
        List<T> sent = isRoot(root) ? ArgumentBinder.notNull(values, "root's list") : List.of();
        if (isRoot(root) && sent.size() != template.size()) {
            throw new IllegalArgumentException(
                    "The root's list needs " + template.size() + " values, but has " + sent.size());
        }
        List<byte[]> encoded = sent.stream().map(value -> encode(value, type)).toList();
        byte[] joined = template.group().callOrAbort(() -> {
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            encoded.forEach(all::writeBytes);
            return all.toByteArray();
        });
        Layout layout =
                Layout.of(encoded.stream().mapToLong(bytes -> bytes.length).toArray());
        return decode(countExchange().scatter(name, joined, layout, root), type);
    }

    @Override
    public <T> List<T> allGather(T value, Class<T> type) {
        return allGather(value, (Type) type);
    }

    @Override
    public <T> List<T> allGather(T value, Type type) {
        return gatherFromAll("allGather", value, type);
    }

    @Override
    public <T> T allReduce(T value, Class<T> type, BinaryOperator<T> op) {
        return allReduce(value, (Type) type, op);
    }

    @Override
    public <T> T allReduce(T value, Type type, BinaryOperator<T> op) {
        ArgumentBinder.notNull(op, "operator");
        List<T> values = gatherFromAll("allReduce", value, type);
        return template.group().callOrAbort(() -> {
            T result = values.getFirst();
            for (T next : values.subList(1, values.size())) {
                result = op.apply(result, next);
            }
            return result;
        });
    }

    private <T> List<T> gatherFromAll(String operation, T value, Type type) {
        String name = checkedName(operation, type);
        return decodeAll(countExchange().allGatherObjects(name, TypedBuffer.of(encode(value, type))), type);
    }

    private CountExchange countExchange() {
        return new CountExchange(template.group(), template.timeoutNanos());
    }

    private boolean isRoot(int root) {
        template.group().arguments().checkRank(root, "root");
        return template.rank() == root;
    }

    /**
     * Returns the name of a call. Every call starts here, so that a world without a codec refuses it on every rank
     * before anything is sent, and the group stays usable.
     */
    private String checkedName(String operation, Type type) {
        ArgumentBinder.notNull(type, "type");
        if (template.group().settings().codec() instanceof NoCodec none) {
            throw none.refusal();
        }
        return "objects()." + operation + "<" + type.getTypeName() + ">";
    }

    private byte[] encode(@Nullable Object value, Type type) {
        Group group = template.group();
        return group.callOrAbort(() ->
                group.settings().limits().requireFit(group.settings().codec().encode(value, type)));
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // A null comes back only to a user who sent one.
    private <T> T decode(byte[] bytes, Type type) {
        Group group = template.group();
        return (T) group.callOrAbort(() -> group.settings().codec().decode(bytes, type));
    }

    private <T> List<T> decodeAll(Received all, Type type) {
        Layout layout = all.layout();
        return IntStream.range(0, layout.size())
                .mapToObj(rank -> Arrays.copyOfRange(
                        all.bytes(), (int) layout.offset(rank), (int) (layout.offset(rank) + layout.count(rank))))
                .<T>map(bytes -> decode(bytes, type))
                .toList();
    }
}
