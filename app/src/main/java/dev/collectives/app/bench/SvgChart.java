package dev.collectives.app.bench;

import static java.util.stream.Collectors.joining;

import dev.collectives.app.timing.Measurement;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** An SVG chart of the median against the size, with a line for each operation. Both axes are logarithmic. */
final class SvgChart {
    private static final int LEFT = 70;
    private static final int TOP = 40;
    private static final int WIDTH = 520;
    private static final int HEIGHT = 320;
    private static final int LEGEND_LINE_HEIGHT = 20;

    /** Okabe and Ito's palette, which colour-blind readers can tell apart. */
    private static final List<String> COLOURS =
            List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000");

    private final StringBuilder svg = new StringBuilder();
    private final Axis sizes;
    private final Axis times;

    /** A logarithmic axis from {@code base^first} to {@code base^last}. */
    private record Axis(double base, int first, int last) {
        static Axis around(double base, DoubleStream values) {
            DoubleSummaryStatistics powers =
                    values.map(value -> power(base, value)).summaryStatistics();
            int first = (int) Math.floor(powers.getMin());
            return new Axis(base, first, Math.max(first + 1, (int) Math.ceil(powers.getMax())));
        }

        static double power(double base, double value) {
            return Math.log(value) / Math.log(base);
        }

        double fractionOf(double value) {
            return (power(base, value) - first) / (last - first);
        }

        DoubleStream ticks() {
            return IntStream.rangeClosed(first, last).mapToDouble(power -> Math.pow(base, power));
        }
    }

    private SvgChart(List<Measurement> all) {
        sizes = Axis.around(8, all.stream().mapToDouble(SvgChart::size));
        times = Axis.around(10, all.stream().mapToDouble(SvgChart::time));
    }

    /** Returns the SVG text. The title and the operations' names are not escaped, so they must hold no markup. */
    static String of(String title, List<Measurement> all) {
        SvgChart chart = new SvgChart(all);
        chart.add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
                LEFT + WIDTH + 140, TOP + HEIGHT + 50);
        chart.add(
                "<title>%s</title><rect width='100%%' height='100%%' fill='white'/><text x='%d' y='22' font-size='14'>%s</text>",
                title, LEFT, title);
        chart.drawGrid();
        List<String> operations = all.stream().map(Measurement::op).distinct().toList();
        for (String operation : operations) {
            chart.drawLine(
                    operations.indexOf(operation),
                    all.stream()
                            .filter(point -> point.op().equals(operation))
                            .sorted(Comparator.comparingLong(Measurement::bytes))
                            .toList());
        }
        return chart.svg + "</svg>\n";
    }

    private void drawGrid() {
        sizes.ticks()
                .forEach(size -> add(
                        "<path d='M%.1f %dv%d' stroke='#ddd'/><text x='%.1f' y='%d' text-anchor='middle'>%s</text>",
                        x(size), TOP, HEIGHT, x(size), TOP + HEIGHT + 18, bytes(Math.round(size))));
        times.ticks()
                .forEach(time -> add(
                        "<path d='M%d %.1fh%d' stroke='#ddd'/><text x='%d' y='%.1f' text-anchor='end'>%s</text>",
                        LEFT,
                        y(time),
                        WIDTH,
                        LEFT - 6,
                        y(time) + 4,
                        BigDecimal.valueOf(time)
                                .round(MathContext.DECIMAL32)
                                .stripTrailingZeros()
                                .toPlainString()));
        add(
                "<text x='%d' y='%d' text-anchor='middle'>Size of one rank's contribution</text>",
                LEFT + WIDTH / 2, TOP + HEIGHT + 40);
        add(
                "<text transform='translate(16 %d) rotate(-90)' text-anchor='middle'>Median, microseconds</text>",
                TOP + HEIGHT / 2);
    }

    private void drawLine(int number, List<Measurement> points) {
        String colour = COLOURS.get(number % COLOURS.size());
        String stroke = "stroke='%s' stroke-width='2' stroke-dasharray='6 %d' fill='none'"
                .formatted(colour, 3 * (number / COLOURS.size()));
        add(
                "<polyline %s points='%s'/>",
                stroke,
                points.stream()
                        .map(point -> String.format(Locale.ROOT, "%.1f,%.1f", x(size(point)), y(time(point))))
                        .collect(joining(" ")));
        points.forEach(
                point -> add("<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>", x(size(point)), y(time(point)), colour));
        add(
                "<path d='M%d %dh20' %s/><text x='%d' y='%d'>%s</text>",
                LEFT + WIDTH + 12,
                TOP + LEGEND_LINE_HEIGHT * number + 6,
                stroke,
                LEFT + WIDTH + 38,
                TOP + LEGEND_LINE_HEIGHT * number + 10,
                points.getFirst().op());
    }

    private double x(double size) {
        return LEFT + WIDTH * sizes.fractionOf(size);
    }

    private double y(double time) {
        return TOP + HEIGHT * (1 - times.fractionOf(time));
    }

    /** A logarithmic axis has no zero, so an empty call is drawn at one byte. */
    private static double size(Measurement point) {
        return (double) Math.max(1, point.bytes());
    }

    private static double time(Measurement point) {
        return Math.max(0.001, point.medianMicros());
    }

    private static String bytes(long size) {
        int unit = Math.min(3, Long.numberOfTrailingZeros(size) / 10);
        return (size >> (10 * unit)) + " " + List.of("B", "KiB", "MiB", "GiB").get(unit);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
