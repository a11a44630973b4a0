package dev.collectives.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks what the settings become on a host with one RDMA port. */
class RdmaSettingsTest {
    private static final long LOW = 8 << 20;

    @ParameterizedTest
    @CsvSource({"all,mlx5_0:1", "all,'eth0,mlx5_0'", "'rc,sm',all", "'ud_verbs,tcp',^lo"})
    void aLowLimitIsAnErrorIfRdmaIsAskedFor(String transports, String devices) {
        assertThatThrownBy(() -> adapted(transports, devices, LOW))
                .isInstanceOf(UcxSetupException.class)
                .hasMessageContainingAll("memlock limit is 8192 KiB", "ulimit -l", "IPC_LOCK");
    }

    @ParameterizedTest
    @CsvSource({
        "all,all,^ib,true",
        "^cma,^lo,'^cma,ib',true",
        "all,eth0,all,false",
        "tcp,all,tcp,false",
        "^ib,all,^ib,false"
    })
    void aLowLimitTurnsOffRdmaThatIsOnlyAllowed(String transports, String devices, String used, boolean warns) {
        UcxEnvironment environment = adapted(transports, devices, LOW);

        assertThat(String.join(",", environment.list("TLS"))).isEqualTo(used);
        assertThat(environment
                        .rdmaRefusal()
                        .filter(why -> why.contains("memlock"))
                        .isPresent())
                .isEqualTo(warns);
    }

    @ParameterizedTest
    @CsvSource({
        "all,mlx5_0:1,false,true",
        "rc,all,false,false",
        "'^tcp,sm',all,false,false",
        "all,'mlx5_0:1,eth0',true,true",
        "all,eth0,true,true",
        "tcp,all,true,false"
    })
    void ucxGetsOnlyTheSettingsThatATransportReads(String transports, String devices, boolean tcp, boolean shared) {
        List<Boolean> set = adapted(transports, devices, Long.MAX_VALUE)
                .apply(() -> List.of("TCP_TX_SEG_SIZE", "MM_FIFO_SIZE").stream()
                        .map(name -> NativeEnvironment.get("UCX_" + name).isPresent())
                        .toList());

        assertThat(set).containsExactly(tcp, shared);
    }

    @ParameterizedTest
    @CsvSource({
        "8388608,00000000a80425fb,0 0 4294967295,8388608",
        "8388608,00000000a80465fb,0 0 4294967295,9223372036854775807",
        "8388608,000001ffffffffff,0 1000 1,8388608",
        "unlimited,0000000000000000,0 0 4294967295,9223372036854775807"
    })
    void theCapabilityLiftsTheLimitOutsideUserNamespaces(
            String limit, String capabilities, String users, long bytes, @TempDir Path process) throws IOException {
        Files.writeString(
                process.resolve("limits"), "Max locked memory         %s  unlimited  bytes\n".formatted(limit));
        Files.writeString(process.resolve("status"), "CapPrm:\t0\nCapEff:\t" + capabilities + "\n");
        Files.writeString(process.resolve("uid_map"), "    " + users + "\n");

        assertThat(LockedMemory.of(process).bytes()).isEqualTo(bytes);
    }

    private static UcxEnvironment adapted(String transports, String devices, long limit) {
        UcxSettings settings = new UcxSettings(null, List.of(transports), List.of(devices), "lo", Map.of());
        UcxEnvironment environment = new UcxEnvironment(settings, Map.of());
        environment.adaptTo(List.of("mlx5_0:1"), () -> new LockedMemory(limit));
        return environment;
    }
}
