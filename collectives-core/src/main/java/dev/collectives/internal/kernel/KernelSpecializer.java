package dev.collectives.internal.kernel;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Loads a template class again as a hidden class, with its own constants. */
public final class KernelSpecializer {
    private static final List<String> TEMPLATES = List.of(
            "SegmentCopier",
            "ScalarKernel",
            "PairKernel",
            "ArrayKernel",
            "VectorKernel",
            "HalfKernel",
            "BfloatKernel",
            "ComplexProductKernel",
            "VectorSwapper");
    private static final Map<String, byte[]> CLASS_FILES = new ConcurrentHashMap<>();

    private KernelSpecializer() {}

    /** Reads the templates now, because that may need a file descriptor, which a later call may not find. */
    public static void readTemplates() {
        for (String template : TEMPLATES) {
            CLASS_FILES.computeIfAbsent(template, KernelSpecializer::read);
        }
    }

    /**
     * Creates an instance of a new copy. It takes the template's name, because one cannot even be loaded without the
     * Vector API.
     */
    static <T> T instantiate(String template, Class<T> type, Object... constants) {
        try {
            return type.cast(MethodHandles.lookup()
                    .defineHiddenClassWithClassData(
                            CLASS_FILES.computeIfAbsent(template, KernelSpecializer::read), List.of(constants), true)
                    .lookupClass()
                    .getDeclaredConstructor()
                    .newInstance());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot load kernel " + template, e);
        }
    }

    /** Returns one of a copy's constants. A template calls this to initialize its static fields. */
    static <T> T constant(MethodHandles.Lookup template, int index, Class<T> type) {
        try {
            return MethodHandles.classDataAt(template, ConstantDescs.DEFAULT_NAME, type, index);
        } catch (IllegalAccessException e) {
            throw new LinkageError("Cannot read a kernel's constants", e);
        }
    }

    private static byte[] read(String template) {
        try (InputStream in = requireNonNull(KernelSpecializer.class.getResourceAsStream(template + ".class"))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
