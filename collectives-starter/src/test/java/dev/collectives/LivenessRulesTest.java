package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Checks the library against the {@link LivenessRules}, and the rules against classes that break them. */
class LivenessRulesTest {
    static final List<CallRule> RULES = List.of(LivenessRules.DEADLINES, LivenessRules.THREADS, LivenessRules.UPCALLS);

    @ParameterizedTest
    @FieldSource("RULES")
    void theLibraryKeepsTheRule(CallRule rule) {
        assertThat(rule.violationsIn(LibraryClasses.ALL))
                .map(JavaAccess::getDescription)
                .isEmpty();
        assertThat(rule.needlessExemptionsIn(LibraryClasses.ALL))
                .map(CallRule.Exemption::simpleName)
                .isEmpty();
    }

    @Test
    void eachWaitWithoutADeadlineIsFound() {
        assertEachMethodBreaks(LivenessRules.DEADLINES, Waits.class);
    }

    @Test
    void eachForeignThreadIsFound() {
        assertEachMethodBreaks(LivenessRules.THREADS, Threads.class);
    }

    @Test
    void anUnguardedUpcallIsFound() {
        assertEachMethodBreaks(LivenessRules.UPCALLS, Upcalls.class);
    }

    private static void assertEachMethodBreaks(CallRule rule, Class<?> violator) {
        assertThat(rule.violationsIn(new ClassFileImporter().importClasses(violator)))
                .map(call -> call.getOrigin().getName())
                .hasSameElementsAs(
                        Stream.of(violator.getMethods()).map(Method::getName).toList());
    }

    interface Waits {
        default Object get(CompletableFuture<?> future) throws Exception {
            return future.get();
        }

        default Function<CompletableFuture<?>, ?> reference() {
            return CompletableFuture::join;
        }

        default void join(Thread thread) throws Exception {
            thread.join();
        }

        default Object take(LinkedBlockingQueue<?> queue) throws Exception {
            return queue.take();
        }

        default void await(CountDownLatch latch) throws Exception {
            latch.await();
        }

        default void acquire(Semaphore permits) {
            permits.acquireUninterruptibly();
        }

        default void lock(ReentrantLock lock) {
            lock.lock();
        }

        default void park() {
            LockSupport.park();
        }

        default void monitor(Object monitor, BooleanSupplier waiting) throws Exception {
            while (waiting.getAsBoolean()) {
                monitor.wait();
            }
        }

        default void select(Selector selector) throws Exception {
            selector.select();
        }

        default Object lookUp(String host) {
            return new InetSocketAddress(host, 1);
        }

        default void connect(Socket socket, InetSocketAddress address) throws Exception {
            socket.connect(address);
        }

        default int read(Socket socket) throws Exception {
            return socket.getInputStream().read();
        }

        default Socket accept(ServerSocket socket) throws Exception {
            return socket.accept();
        }

        default SocketChannel blockingChannel() throws Exception {
            return SocketChannel.open();
        }
    }

    interface Threads {
        default Function<Runnable, Thread> constructor() {
            return Thread::new;
        }

        default Thread platform(Runnable task) {
            return Thread.ofPlatform().start(task);
        }

        default Thread virtual(Runnable task) {
            return Thread.startVirtualThread(task);
        }

        default Executor pool() {
            return Executors.newCachedThreadPool();
        }

        default Future<?> commonPool(Runnable task) {
            return CompletableFuture.runAsync(task);
        }

        default Future<?> timer(CompletableFuture<?> future) {
            return future.orTimeout(1, TimeUnit.SECONDS);
        }

        default Stream<?> parallelStream(List<?> list) {
            return list.parallelStream();
        }

        default IntStream parallel(IntStream stream) {
            return stream.parallel();
        }

        default void sort(int[] values) {
            Arrays.parallelSort(values);
        }
    }

    interface Upcalls {
        default MemorySegment stub(MethodHandle target, Arena arena) {
            return Linker.nativeLinker().upcallStub(target, FunctionDescriptor.ofVoid(), arena);
        }
    }
}
