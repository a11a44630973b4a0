package dev.collectives.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.collectives.test.TestCluster;
import java.nio.IntBuffer;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Runs MPI programs whose ranks are threads. */
final class Programs {
    interface Program {
        void run(Intracomm world, int rank) throws Exception;
    }

    private Programs() {}

    static void on(int ranks, Program program) {
        TestCluster.run(ranks, world -> program.run(new Intracomm(world), world.rank()));
    }

    static IntBuffer direct(int... values) {
        return MPI.newIntBuffer(values.length).put(values);
    }

    static int[] intsOf(IntBuffer buffer) {
        return IntStream.range(0, buffer.capacity()).map(buffer::get).toArray();
    }

    static Datatype committed(Datatype type) throws MPIException {
        type.commit();
        return type;
    }

    /** Checks that a call throws an error of this class, and returns its message. */
    static String assertFails(int errorClass, ThrowingCallable call) {
        MPIException thrown = catchThrowableOfType(MPIException.class, call);
        assertThat(thrown).as("an error of class %d", errorClass).isNotNull();
        assertThat(thrown.getErrorClass()).as(thrown.getMessage()).isEqualTo(errorClass);
        return thrown.getMessage();
    }
}
