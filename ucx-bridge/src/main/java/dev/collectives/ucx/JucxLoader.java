package dev.collectives.ucx;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.openucx.jucx.UcxParams;
import org.slf4j.LoggerFactory;

/**
 * Loads JUCX's native library against the UCX that is already loaded. JUCX's own loader, {@code NativeLibs}, would map
 * a second UCX if one were on {@code java.library.path}, and it cannot be turned off. So this defines an empty class of
 * that name before JUCX can.
 */
final class JucxLoader {
    /** The class can be defined only once, but loading may fail and be tried again. */
    private static boolean hasReplacedNativeLibs;

    private JucxLoader() {}

    /** Returns false if that cannot be done. JUCX has a library only for x86-64, and it needs libstdc++. */
    static boolean load(Path folder) {
        String name = "libjucx_" + Platform.ARCHITECTURE + ".so";
        try {
            Path library = folder.resolve(UUID.randomUUID() + "-" + name);
            BundledUcx.write(BundledUcx.read("/" + name), library);
            try {
                hasReplacedNativeLibs = hasReplacedNativeLibs || replaceNativeLibs();
                if (hasReplacedNativeLibs) {
                    System.load(library.toString());
                }
            } finally {
                Files.delete(library);
            }
            return true;
        } catch (IOException | UnsatisfiedLinkError | IllegalAccessException e) {
            LoggerFactory.getLogger(JucxLoader.class).debug("UCX is called without JUCX: {}", e.getMessage());
            return false;
        }
    }

    /**
     * Defines the empty class. Returns false if the application has already used JUCX, which has then loaded its own
     * library.
     */
    private static boolean replaceNativeLibs() throws IllegalAccessException {
        byte[] empty = ClassFile.of()
                .build(
                        ClassDesc.of("org.openucx.jucx.NativeLibs"),
                        type -> type.withMethodBody(
                                "load",
                                ConstantDescs.MTD_void,
                                ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC,
                                CodeBuilder::return_));
        try {
            MethodHandles.privateLookupIn(UcxParams.class, MethodHandles.lookup())
                    .defineClass(empty);
            return true;
        } catch (LinkageError alreadyDefined) {
            return false;
        }
    }
}
