package dev.thenable.bench.report;

import java.util.List;
import java.util.Locale;

/** A bar for each ratio that has a target, as SVG. */
final class Chart {
    private static final int ROW = 20;
    private static final int LEFT = 560;
    private static final int WIDTH_OF_ONE = 170;
    private static final double LONGEST = 2;

    private Chart() {}

    static String of(List<Comparison> all) {
        List<Comparison> bars = all.stream().filter(Comparison::hasTarget).toList();
        int height = (bars.size() + 2) * ROW;
        StringBuilder svg = new StringBuilder(String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="950" height="%d" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="8" y="16" font-weight="bold">Thenable's cost as a ratio of the peer's. Shorter is better; the line is 1.0, and a tick is the target.</text>
                <path d="M%d 24V%d" stroke="#999"/>
                """, height, LEFT + WIDTH_OF_ONE, height));
        int y = ROW;
        for (Comparison bar : bars) {
            y += ROW;
            double length = Math.min(bar.ratio(), LONGEST) * WIDTH_OF_ONE;
            svg.append(String.format(
                    Locale.ROOT,
                    """
                    <text x="%d" y="%d" text-anchor="end">%s / %s</text>
                    <rect x="%d" y="%d" width="%.0f" height="14" fill="%s"/>
                    <path d="M%.0f %dv18" stroke="black"/>
                    <text x="%.0f" y="%d">%.2f</text>
                    """,
                    LEFT - 8,
                    y,
                    bar.work().replace("`", ""),
                    bar.peer(),
                    LEFT,
                    y - 11,
                    length,
                    bar.isMet() ? "#2f7fb8" : "#d9822b",
                    LEFT + bar.target() * WIDTH_OF_ONE,
                    y - 13,
                    LEFT + Math.max(length, bar.target() * WIDTH_OF_ONE) + 6,
                    y,
                    bar.ratio()));
        }
        return svg.append("</svg>\n").toString();
    }
}
