package dev.collectives.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.index.NDIndex;
import dev.collectives.DataType;
import dev.collectives.TypedBuffer;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Lets one collective call change many tensors. It owns the handles that it is given, and all that it makes of them. */
final class Tensors implements AutoCloseable {
    private static final NDIndex WHOLE = new NDIndex("...");

    private final NDManager scope;
    private final List<NDArray> tensors = new ArrayList<>();

    Tensors(NDManager parent) {
        scope = parent.newSubManager();
    }

    /** Takes a handle that shares a tensor's memory, and that autograd does not follow. */
    void add(NDArray handle) {
        handle.attach(scope);
        if (!handle.isEmpty()) {
            tensors.add(handle);
        }
    }

    void scale(double factor) {
        NDArray scalar = scope.create(factor);
        for (NDArray tensor : tensors) {
            if (factor == 0) {
                // The mean loss of no samples is NaN, which a product would keep.
                tensor.set(WHOLE, tensor.zerosLike());
            } else if (factor != 1) {
                tensor.muli(scalar);
            }
        }
    }

    /** Passes all tensors of each type to the call as one buffer, and leaves in them what it writes. */
    void update(Consumer<TypedBuffer> call) {
        Map<DataType, List<TypedBuffer>> byType = new LinkedHashMap<>();
        List<Runnable> copiesBack = new ArrayList<>();
        for (NDArray tensor : tensors) {
            ByteBuffer bytes = tensor.toByteBuffer(true);
            if (!isOwnMemory(bytes, tensor)) {
                // NDArray.set(Buffer) would make the tensor point into a buffer that is collected with this handle.
                copiesBack.add(() -> tensor.set(WHOLE, scope.create(bytes, tensor.getShape(), tensor.getDataType())));
            }
            DataType type = typeOf(tensor);
            byType.computeIfAbsent(type, _ -> new ArrayList<>()).add(TypedBuffer.of(bytes, type));
        }
        byType.values().forEach(parts -> call.accept(TypedBuffer.concat(parts.toArray(TypedBuffer[]::new))));
        copiesBack.forEach(Runnable::run);
    }

    /** DJL silently returns a copy of a tensor that is transposed or on a GPU. A second copy has another address. */
    private static boolean isOwnMemory(ByteBuffer bytes, NDArray tensor) {
        return bytes.isDirect()
                && MemorySegment.ofBuffer(bytes).address()
                        == MemorySegment.ofBuffer(tensor.toByteBuffer(true)).address();
    }

    /** Only floating types have gradients, so all others are only broadcast, as bytes. */
    private static DataType typeOf(NDArray tensor) {
        return switch (tensor.getDataType()) {
            case FLOAT64 -> DataType.FLOAT64;
            case FLOAT32 -> DataType.FLOAT32;
            case FLOAT16 -> DataType.FLOAT16;
            case BFLOAT16 -> DataType.BFLOAT16;
            case COMPLEX64 -> DataType.COMPLEX64;
            default -> DataType.INT8;
        };
    }

    @Override
    public void close() {
        scope.close();
    }
}
