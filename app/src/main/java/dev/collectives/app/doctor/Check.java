package dev.collectives.app.doctor;

/** One finding. The fix is empty if all is well. */
record Check(String name, Result result, String found, String fix) {
    /** A warning costs speed or room, and a failure keeps a world from working. */
    enum Result {
        OK,
        WARNING,
        FAILED
    }

    static Check of(String name, boolean isWell, Result otherwise, String found, String fix) {
        return new Check(name, isWell ? Result.OK : otherwise, found, isWell ? "" : fix);
    }

    static Check ok(String name, String found) {
        return new Check(name, Result.OK, found, "");
    }

    static Check failed(String name, String found, String fix) {
        return new Check(name, Result.FAILED, found, fix);
    }
}
