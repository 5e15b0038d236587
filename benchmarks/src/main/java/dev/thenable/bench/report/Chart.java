package dev.thenable.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A bar for each ratio that has a target, as SVG. */
final class Chart {
    private static final int ROW = 20;
    private static final int LEFT = 560;
    private static final int WIDTH_OF_ONE = 170;
    private static final double LONGEST = 2;

    private Chart() {}

    private record Bar(String work, String peer, double ratio, double target, boolean isMet) {}

    /** Takes the text of each section by its title. */
    static String of(Map<String, String> sections) {
        StringBuilder rows = new StringBuilder();
        int y = ROW;
        for (Map.Entry<String, String> section : sections.entrySet()) {
            List<Bar> bars = barsIn(section.getValue());
            if (!bars.isEmpty()) {
                y += ROW;
                rows.append(String.format(
                        Locale.ROOT, "<text x=\"8\" y=\"%d\" font-weight=\"bold\">%s</text>\n", y, section.getKey()));
            }
            for (Bar bar : bars) {
                y += ROW;
                rows.append(draw(bar, y));
            }
        }
        int height = y + ROW;
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="950" height="%d" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="8" y="16" font-weight="bold">Thenable's cost as a ratio of the peer's. Shorter is better; the line is 1.0, and a tick is the target.</text>
                <path d="M%d 24V%d" stroke="#999"/>
                %s</svg>
                """, height, LEFT + WIDTH_OF_ONE, height, rows);
    }

    /** Reads what {@link Comparison#toTableRow} wrote. */
    private static List<Bar> barsIn(String section) {
        List<Bar> bars = new ArrayList<>();
        String work = "";
        for (String row : section.lines().filter(line -> line.startsWith("| ")).toList()) {
            String[] cells = row.split(" *\\| *", -1);
            work = cells[1].isEmpty() ? work : cells[1];
            String[] verdict = cells[cells.length - 2].split(", ", -1);
            if (verdict.length == 2) {
                bars.add(new Bar(
                        work,
                        cells[3],
                        Double.parseDouble(cells[5]),
                        Double.parseDouble(verdict[0]),
                        verdict[1].equals("met")));
            }
        }
        return bars;
    }

    private static String draw(Bar bar, int y) {
        double length = Math.min(bar.ratio(), LONGEST) * WIDTH_OF_ONE;
        return String.format(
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
                bar.ratio());
    }
}
