package dev.collectives.internal.tooling.starter;

import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.cost.TransferCosts;
import java.util.List;
import java.util.stream.Stream;

/** Adds what {@code tune} has just measured to a profile that holds other worlds. */
final class ProfileMerge {
    private ProfileMerge() {}

    /**
     * Returns the merged profile. A figure that still has its built-in value in {@code fresh} was not measured, so the
     * old one is kept. The models come from the smallest world on each link, whose ranks are least likely to share
     * cores.
     */
    static Profile of(Profile old, Profile fresh) {
        Profile plain = Profile.BUILT_IN;
        Profile.Setting measured = fresh.timings().getFirst().setting();
        List<Profile.Timing> timings = Stream.concat(
                        old.timings().stream()
                                .filter(timing -> !timing.setting().equals(measured)),
                        fresh.timings().stream())
                .toList();
        if (old.timings().stream()
                .map(Profile.Timing::setting)
                .anyMatch(known -> known.ranks() < measured.ranks()
                        && known.equals(
                                new Profile.Setting(known.ranks(), measured.hosts(), measured.sharedMemory())))) {
            return new Profile(old.sharedMemory(), old.network(), old.transfers(), timings);
        }
        TransferCosts ring =
                fresh.transfers().signal() == plain.transfers().signal() ? old.transfers() : fresh.transfers();
        TransferCosts ucx =
                fresh.transfers().perUcxMessage() == plain.transfers().perUcxMessage()
                        ? old.transfers()
                        : fresh.transfers();
        return new Profile(
                (fresh.sharedMemory().equals(plain.sharedMemory()) ? old : fresh).sharedMemory(),
                (fresh.network().equals(plain.network()) ? old : fresh).network(),
                ring.withUcx(ucx.perUcxMessage(), ucx.perUcxByte()),
                timings);
    }
}
