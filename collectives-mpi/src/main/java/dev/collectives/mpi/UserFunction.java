package dev.collectives.mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** Sets each item of {@code inOut} to that of {@code in} combined with it. Override either method. */
public abstract class UserFunction {
    protected UserFunction() {}

    /** Combines two arrays of the datatype's primitive type. */
    public void call(Object in, Object inOut, int count, Datatype type) throws MPIException {
        throw new MPIException(getClass().getName() + " overrides neither form of call");
    }

    /** Combines two buffers. By default it copies the values to arrays and calls the other form. */
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) throws MPIException {
        Object result = toArray(inOut, count, type);
        call(toArray(in, count, type), result, count, type);
        Operands.memory(inOut)
                .copyFrom(Operands.memory(result instanceof boolean[] flags ? Operands.toBytes(flags) : result));
    }

    private static Object toArray(ByteBuffer values, int count, Datatype type) throws MPIException {
        Object array = Array.newInstance(type.primitive(), count * type.getSize());
        if (array instanceof boolean[] flags) {
            Operands.toFlags(Operands.memory(values).toArray(JAVA_BYTE), flags);
        } else {
            Operands.memory(array).copyFrom(Operands.memory(values));
        }
        return array;
    }
}
