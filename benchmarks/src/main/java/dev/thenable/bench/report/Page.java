package dev.thenable.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The marked part of docs/performance.md. The chart is drawn from its tables, so the two agree whatever was measured. */
final class Page {
    static final Path FILE = Path.of("docs", "performance.md");

    private static final String START = "<!-- generated -->\n";
    private static final String END = "<!-- end of generated -->\n";
    private static final Pattern SECTION =
            Pattern.compile("^## ([^\n]+)\n(.*?)(?=^## |\\z)", Pattern.MULTILINE | Pattern.DOTALL);

    private Page() {}

    /** Replaces or adds the measured sections, keeps the others as they are, and redraws the chart. */
    static void update(Collection<String> titlesInOrder, Map<String, String> measured) throws IOException {
        String page = Files.readString(FILE);
        int start = page.indexOf(START) + START.length();
        int end = page.indexOf(END);
        Map<String, String> known = new HashMap<>(measured);
        for (Matcher old = SECTION.matcher(page.substring(start, end)); old.find(); ) {
            known.putIfAbsent(old.group(1), old.group(2));
        }

        Map<String, String> sections = new LinkedHashMap<>();
        StringBuilder text = new StringBuilder("![Ratios to the peers](performance.svg)\n\n");
        for (String title : titlesInOrder) {
            String section = known.get(title);
            if (section != null) {
                sections.put(title, section);
                text.append("## ")
                        .append(title)
                        .append("\n\n")
                        .append(section.strip())
                        .append("\n\n");
            }
        }
        Files.writeString(FILE, page.substring(0, start) + text + page.substring(end));
        Files.writeString(FILE.resolveSibling("performance.svg"), Chart.of(sections));
    }
}
