package dev.collectives.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UcxSetupTest {

    @Test
    void theBundledUcxIsTheOnlyOneMapped() throws IOException {
        UcxWorker.start(UcxSettings.LOOPBACK).close();

        assertThat(UcxLibrary.version()).startsWith("1.");
        assertThat(Files.readAllLines(Path.of("/proc/self/maps")).stream()
                        .filter(line -> line.contains("/libucp."))
                        .map(line -> line.substring(line.indexOf('/')))
                        .distinct())
                .containsExactly(BundledUcx.unpack(UnpackFolder.under(null))
                        .resolve("libucp.so.0")
                        .toRealPath()
                        .toString());
    }

    @Test
    void aHomeWithoutUcxNamesTheFix(@TempDir Path empty) {
        assertThatThrownBy(() -> UcxWorker.start(new UcxSettings(empty, List.of(), List.of(), "lo", Map.of())))
                .isInstanceOf(UcxSetupException.class)
                .hasMessageContainingAll("No usable UCX", empty.toString(), "collectives.ucx.home");
    }

    @Test
    void anUnknownDeviceListsTheValidOnes() {
        assertThatThrownBy(() -> UcxWorker.start(new UcxSettings(null, List.of(), List.of("wlan9"), "lo", Map.of())))
                .isInstanceOf(UcxSetupException.class)
                .hasMessageContaining("'wlan9'")
                .hasMessageMatching(".*some of: (.*, )?lo[,.].*");
    }

    @Test
    void anUnknownTransportIsNamed() {
        assertThatThrownBy(() -> UcxWorker.start(UcxSettings.LOOPBACK.withTransports("pigeon")))
                .isInstanceOf(UcxSetupException.class)
                .hasMessageContainingAll("pigeon", "tcp");
    }

    @Test
    void propertiesWinOverVariablesWhichWinOverDefaults() {
        UcxSettings settings = new UcxSettings(null, List.of("tcp"), List.of(), "lo", Map.of("TCP_TX_SEG_SIZE", "32k"));

        UcxEnvironment environment = new UcxEnvironment(
                settings,
                Map.of(
                        "UCX_TCP_TX_SEG_SIZE",
                        "8K",
                        "UCX_TCP_RX_SEG_SIZE",
                        "65536",
                        "UCX_MM_ERROR_HANDLING",
                        "yes",
                        "UCX_TLS",
                        "sm"));

        assertThat(environment.agreedSettings())
                .isEqualTo(Map.of(
                        "UCX_TCP_TX_SEG_SIZE",
                        "32K",
                        "UCX_TCP_RX_SEG_SIZE",
                        "64K",
                        "UCX_MM_ERROR_HANDLING",
                        "Y",
                        "UCX_MM_FIFO_SIZE",
                        "256",
                        "UCX_MM_FIFO_ELEM_SIZE",
                        "128",
                        "UCX_MM_SEG_SIZE",
                        "8256",
                        "UCX_UNIFIED_MODE",
                        "N"));
        assertThat(environment.isTcpOnly()).isTrue();
        assertThat(environment.list("NET_DEVICES")).containsExactly("lo");
    }

    @ParameterizedTest
    @CsvSource({"UCX_MEM_EVENTS,no", "UCX_CMA_MEMORY_INVALIDATE,y"})
    void settingsThatCrashOrCorruptAreRefused(String name, String value) {
        assertThatThrownBy(() -> new UcxEnvironment(UcxSettings.LOOPBACK, Map.of(name, value)))
                .isInstanceOf(UcxSetupException.class)
                .hasMessageContaining(name);
    }

    @Test
    void aListenerOnADeviceThatUcxMayNotUseIsRefused() {
        assertThatThrownBy(
                        () -> UcxWorker.start(new UcxSettings(null, List.of(), List.of("lo"), "eth7", Map.of(), true)))
                .hasMessageContainingAll("eth7", "[lo]", "net-devices");
    }
}
