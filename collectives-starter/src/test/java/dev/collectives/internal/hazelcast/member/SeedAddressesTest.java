package dev.collectives.internal.hazelcast.member;

import static java.net.InetSocketAddress.createUnresolved;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.COLLECTION;

import dev.collectives.internal.hazelcast.Loopback;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests which addresses a member would try. Nothing here opens a socket. */
class SeedAddressesTest {

    @Test
    void withoutAListThereIsAPortForEveryRankAndSomeToSpare() {
        List<InetSocketAddress> addresses = seeds(5701, 300).addresses();

        assertThat(addresses).hasSize(400).startsWith(new InetSocketAddress(Loopback.ADDRESS, 5701));
        assertThat(seeds(65_530, 4).addresses()).hasSize(6);
    }

    @Test
    void aMemberOnLoopbackRefusesAListThatGoesBeyondIt() {
        SeedAddresses seeds = seeds(5701, 2, createUnresolved("203.0.113.1", 5701));

        assertThat(seeds.addresses()).isEmpty();
        assertThatThrownBy(seeds::requireReachable)
                .hasMessageContainingAll("203.0.113.1:5701 is beyond loopback", "collectives.cluster.bind-address");
    }

    @Test
    void onlyTheLatestAddressesOfMembersAreRemembered() {
        SeedAddresses seeds = seeds(5701, 2);
        for (int port = 1; port <= 1000; port++) {
            seeds.contacted(new InetSocketAddress(Loopback.ADDRESS, port));
        }

        assertThat(seeds).extracting("contacted", COLLECTION).hasSizeLessThan(200);
    }

    private static SeedAddresses seeds(int port, int size, InetSocketAddress... members) {
        return new SeedAddresses(new MemberSettings(Loopback.ADDRESS, port, List.of(members)), size);
    }
}
