package dev.collectives.internal.kernel;

import dev.collectives.internal.view.BaseKind;
import java.lang.reflect.Array;

/**
 * Says how vectors compute an operator.
 *
 * @param type the type of a lane
 * @param operator a field of {@code VectorOperators}. It is given by name, because its module may be absent
 */
public record VectorOp(Form form, Class<?> type, String operator) {

    /** What a kernel does around the operator. */
    public enum Form {
        LANEWISE("VectorKernel"),
        /** It first turns every value except 0 into 1. */
        LOGICAL("VectorKernel"),
        HALF("HalfKernel"),
        BFLOAT("BfloatKernel"),
        COMPLEX_PRODUCT("ComplexProductKernel");

        final String template;

        Form(String template) {
            this.template = template;
        }
    }

    boolean isOnFloatingLanes() {
        return form == Form.LANEWISE && (type == double.class || type == float.class);
    }

    boolean needsVectorApi() {
        return form != Form.HALF;
    }

    /**
     * Returns whether the kernel takes arrays and users' segments. A long one does not, because the JIT stops inlining
     * after it, and would then allocate each vector that it stores.
     */
    boolean takesUserMemory() {
        return form != Form.BFLOAT && form != Form.COMPLEX_PRODUCT;
    }

    /** Returns the only kind of array that vectors of this type read quickly. */
    BaseKind arrayKind() {
        return BaseKind.ofArray(Array.newInstance(type, 0));
    }
}
