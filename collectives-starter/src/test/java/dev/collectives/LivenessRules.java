package dev.collectives;

import static dev.collectives.CallRule.anyOf;
import static dev.collectives.CallRule.call;
import static dev.collectives.CallRule.without;

import com.tngtech.archunit.core.domain.JavaAccess;
import dev.collectives.CallRule.Exemption;
import java.lang.foreign.Linker;
import java.lang.ref.Cleaner;
import java.lang.ref.ReferenceQueue;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionService;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Exchanger;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Predicate;
import java.util.stream.BaseStream;
import java.util.stream.Gatherers;

/** The rules that keep a rank alive inside a busy JVM. They hold for every module of the library. */
final class LivenessRules {
    private static final Predicate<JavaAccess<?>> LOCK = call(Lock.class, "lock(Interruptibly)?\\(\\)");
    private static final Predicate<JavaAccess<?>> ACCEPT = call(ServerSocket.class, "accept\\(\\)");
    private static final Predicate<JavaAccess<?>> NAME_LOOKUP = anyOf(List.of(
            call(InetAddress.class, "get(ByName|AllByName|LocalHost|HostName|CanonicalHostName)\\(.*"),
            call(InetSocketAddress.class, "new\\(String,int\\)|getHostName\\(\\)")));
    private static final Predicate<JavaAccess<?>> PLATFORM_THREAD =
            anyOf(List.of(call(Thread.class, "(new|ofPlatform)\\(.*"), call(ThreadPoolExecutor.class, "new\\(.*")));
    private static final Predicate<JavaAccess<?>> UPCALL_STUB = call(Linker.class, "upcallStub\\(.*");

    static final CallRule DEADLINES = new CallRule(
            "Every wait has a deadline",
            anyOf(List.of(
                    call(Object.class, "wait\\(\\)"),
                    call(Thread.class, "join\\(\\)"),
                    call(Process.class, "waitFor\\(\\)"),
                    call(Future.class, "(get|join|quietlyJoin)\\(\\)"),
                    call(ExecutorService.class, "close\\(\\)|invoke(All|Any)\\(Collection\\)"),
                    call(CompletionService.class, "take\\(\\)"),
                    call(BlockingQueue.class, "(take|put)(First|Last)?\\(.*|transfer\\(.*"),
                    call(ReferenceQueue.class, "remove\\(\\)"),
                    call(CountDownLatch.class, "await\\(\\)"),
                    call(CyclicBarrier.class, "await\\(\\)"),
                    call(Phaser.class, "(arriveAndA|a)waitAdvance\\w*\\((int)?\\)"),
                    call(Exchanger.class, "exchange\\(Object\\)"),
                    call(Semaphore.class, "acquire.*"),
                    call(Condition.class, "await(Uninterruptibly)?\\(\\)"),
                    LOCK,
                    call(StampedLock.class, "(read|write)Lock.*"),
                    call(FileChannel.class, "lock\\(.*"),
                    call(LockSupport.class, "park\\(.*"),
                    call(Selector.class, "select\\((Consumer)?\\)"),
                    NAME_LOOKUP,
                    call(Socket.class, "connect\\(SocketAddress\\)|new\\((String|InetAddress),.*"),
                    call(SocketChannel.class, "open\\(SocketAddress\\)"),
                    without(call(Socket.class, "getInputStream\\(\\)"), call(Socket.class, "setSoTimeout.*")),
                    without(ACCEPT, call(ServerSocket.class, "setSoTimeout.*")),
                    without(call(DatagramSocket.class, "receive.*"), call(DatagramSocket.class, "setSoTimeout.*")),
                    without(
                            call(NetworkChannel.class, "(open|accept)\\(.*"),
                            call(SelectableChannel.class, "configureBlocking.*")))),
            List.of(
                    new Exemption(
                            "HostLookup", NAME_LOOKUP, "It looks up on another thread, and waits with a deadline"),
                    new Exemption(
                            "SerialQueue",
                            call(Future.class, "join\\(\\)"),
                            "A file access may use its buffer until the system returns, and its collective calls have deadlines"),
                    new Exemption("Waiters", LOCK, "A call cannot return while an operator may still use its buffers"),
                    new Exemption(
                            "Engine",
                            LOCK,
                            "After close() has returned, one thread waits to release what a hung operator uses")));

    static final CallRule THREADS = new CallRule(
            "Every thread is a platform thread from LibraryThreads",
            anyOf(List.of(
                    PLATFORM_THREAD,
                    call(Thread.class, "(ofVirtual|startVirtualThread)\\(.*"),
                    call(Executors.class, "new.*|defaultThreadFactory\\(\\)"),
                    call(Timer.class, "new\\(.*"),
                    call(Cleaner.class, "create\\(\\)"),
                    call(ForkJoinPool.class, ".*"),
                    call(ForkJoinTask.class, ".*"),
                    call(CompletionStage.class, "\\w+Async\\((?!.*Executor).*"),
                    // The common pool keeps the time for these.
                    call(CompletableFuture.class, "(delayedExecutor|orTimeout|completeOnTimeout|defaultExecutor)\\(.*"),
                    call(Process.class, "onExit\\(\\)"),
                    call(ProcessHandle.class, "onExit\\(\\)"),
                    call(BaseStream.class, "parallel\\(\\)"),
                    call(Collection.class, "parallelStream\\(\\)"),
                    call(Arrays.class, "parallel.*"),
                    call(ConcurrentHashMap.class, "(forEach|reduce|search)\\w*\\(long,.*"),
                    call(Gatherers.class, "mapConcurrent.*"))),
            List.of(new Exemption("LibraryThreads", PLATFORM_THREAD, "Its threads catch every Throwable")));

    static final CallRule UPCALLS = new CallRule(
            "Every upcall goes through Upcall",
            UPCALL_STUB,
            List.of(new Exemption("Upcall", UPCALL_STUB, "It catches every Throwable, which would abort the JVM")));

    private LivenessRules() {}
}
