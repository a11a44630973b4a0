package dev.collectives.internal.json;

/**
 * The first place at which a copy differs from what was sent.
 *
 * @param path the way from the compared value, such as {@code .layers[2].radius}
 * @param problem the rest of a sentence that begins with the path. It names classes and no values, which may be secret
 * @param matched how many fields and elements on the way were alike
 */
record Difference(String path, String problem, long matched) {
    Difference(String problem) {
        this("", problem, 0);
    }

    /** Returns this difference as its container sees it, in which {@code before} others came first. */
    Difference within(String step, int before) {
        return new Difference(step + path, problem, matched + before + 1);
    }
}
