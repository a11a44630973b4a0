package dev.collectives.mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.Reducer;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.memory.Buffers;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Sets each item of {@code inOut} to that of {@code in} combined with it. Override either method. */
public abstract class UserFunction {
    public UserFunction() {}

    /** Combines two arrays of the datatype's primitive type. */
    public void call(Object in, Object inOut, int count, Datatype type) throws MPIException {
        throw new MPIException(getClass().getName() + " overrides neither form of call");
    }

    /** Combines two buffers. By default it copies the values to arrays and calls the other form. */
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) throws MPIException {
        Object result = toArray(inOut, type);
        call(toArray(in, type), result, count, type);
        Operands.memory(inOut)
                .copyFrom(Operands.memory(result instanceof boolean[] flags ? Operands.toBytes(flags) : result));
    }

    /** The template combines packed items, and the function expects them where the datatype puts them. */
    ReduceOp toReduceOp(Datatype type, boolean commutes) {
        Typemap map = type.map();
        if (map.runs().low < 0 || map.extent() < 0) {
            throw new Failure(MPI.ERR_TYPE, "A UserFunction needs a datatype without negative displacements");
        }
        Reducer reducer = (left, right, result, count) -> {
            ByteBuffer inOut = unpacked(right, count, map);
            try {
                call(unpacked(left, count, map), inOut, (int) count, type);
            } catch (MPIException e) {
                throw new IllegalStateException(e);
            }
            Buffers.copy(map.items(Operands.memory(inOut), 0, count, false), TypedBuffer.of(result, DataType.INT8));
        };
        return commutes
                ? ReduceOp.commutative(getClass().getName(), reducer)
                : ReduceOp.associative(getClass().getName(), reducer);
    }

    private static ByteBuffer unpacked(MemorySegment packed, long count, Typemap map) {
        long bytes = Math.max(count * map.extent(), (count - 1) * map.extent() + map.runs().high);
        ByteBuffer items = ByteBuffer.allocate(Math.toIntExact(bytes)).order(ByteOrder.nativeOrder());
        Buffers.copy(TypedBuffer.of(packed, DataType.INT8), map.items(Operands.memory(items), 0, count, false));
        return items;
    }

    private static Object toArray(ByteBuffer values, Datatype type) {
        Object array = Array.newInstance(type.primitive(), values.capacity() / type.valueBytes());
        if (array instanceof boolean[] flags) {
            Operands.toFlags(Operands.memory(values).toArray(JAVA_BYTE), flags);
        } else {
            Operands.memory(array).copyFrom(Operands.memory(values));
        }
        return array;
    }
}
