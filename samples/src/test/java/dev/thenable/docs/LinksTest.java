package dev.thenable.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class LinksTest {
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\(([^:#)\\s]*)#?([^:)\\s]*)\\)");

    private record Link(Path file, String anchor) {}

    @Test
    void everyLinkLeadsToAFileAndItsHeading() throws IOException {
        for (Path page : Manual.pages()) {
            for (Link link : linksOf(page)) {
                assertThat(link.file).as("a link in %s", page).exists();
                if (!link.anchor.isEmpty()) {
                    assertThat(anchorsOf(link.file))
                            .as("a link from %s to %s", page, link.file)
                            .contains(link.anchor);
                }
            }
        }
    }

    @Test
    void theReadmeLeadsToEveryPage() throws IOException {
        assertThat(Manual.pages())
                .filteredOn(page -> !page.equals(Manual.README))
                .isNotEmpty()
                .isSubsetOf(linksOf(Manual.README).stream().map(Link::file).toList());
    }

    private static List<Link> linksOf(Path page) throws IOException {
        return LOCAL_LINK
                .matcher(Files.readString(page))
                .results()
                .map(link ->
                        new Link(link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1)), link.group(2)))
                .toList();
    }

    /** As GitHub makes them from headings. */
    private static List<String> anchorsOf(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-')
                        .toLowerCase(Locale.ROOT))
                .toList();
    }
}
