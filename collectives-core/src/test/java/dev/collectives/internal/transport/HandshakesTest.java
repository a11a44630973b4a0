package dev.collectives.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.MemoryMapper;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.link.ucx.UcxLink;
import dev.collectives.internal.transport.TransportPair.Endpoint;
import dev.collectives.internal.transport.TransportPair.Side;
import dev.collectives.internal.wire.UcxAddress;
import dev.collectives.ucx.UcxException;
import dev.collectives.ucx.UcxSettings;
import dev.collectives.ucx.UcxWorker;
import java.lang.reflect.Constructor;
import java.lang.reflect.Proxy;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which link a pair on one host ends up with, on real UCX whose memory mapper fails in one way. */
class HandshakesTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            nothing,  nothing,  SHARED_MEMORY, shared memory
            allocate, nothing,  UCX,           ucx (cannot allocate)
            nothing,  allocate, UCX,           ucx (cannot allocate)
            nothing,  attach,   UCX,           ucx (cannot attach)
            attach,   nothing,  UCX,           ucx (cannot attach)
            """)
    void bothRanksUseOneLinkInBothDirections(
            String failsAtOpener, String failsAtOther, LinkKind kind, String description) {
        try (TransportPair pair = new TransportPair(_ -> endpoint(failsAtOpener), _ -> endpoint(failsAtOther))) {
            pair.assertPayloadArrives(pair.first, pair.second);
            pair.assertPayloadArrives(pair.second, pair.first);

            for (Side side : List.of(pair.first, pair.second)) {
                assertThat(side.other().link()).isEqualTo(description);
                assertThat(side.other().linkKind()).isEqualTo(kind);
                assertThat(side.other().traffic().sent(kind)).isPositive();
                assertThat(side.other().traffic().received(kind))
                        .isEqualTo(side.other().traffic().received());
            }
        }
    }

    private static Endpoint endpoint(String failingMethod) {
        UcxWorker worker = UcxWorker.start(UcxSettings.LOOPBACK);
        UcxLink real = new UcxLink(worker, Tuning.DEFAULT, Profile.BUILT_IN.transfers());
        ControlLink link = (ControlLink) Proxy.newProxyInstance(
                ControlLink.class.getClassLoader(),
                new Class<?>[] {ControlLink.class, MemoryMapper.class},
                (proxy, method, arguments) -> {
                    if (method.getName().equals(failingMethod)) {
                        throw ucxException("cannot " + failingMethod);
                    }
                    return method.getName().equals("memoryMapper") ? proxy : method.invoke(real, arguments);
                });
        return new Endpoint(link, new UcxAddress(worker.address(), "", 0, true, false));
    }

    private static UcxException ucxException(String message) throws ReflectiveOperationException {
        Constructor<UcxException> constructor = UcxException.class.getDeclaredConstructor(String.class);
        constructor.setAccessible(true);
        return constructor.newInstance(message);
    }
}
