package dev.thenable.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Where the manual's pages are. */
final class Manual {
    static final Path PROJECT = Path.of("..");
    static final Path README = PROJECT.resolve("README.md");

    private Manual() {}

    /** The README, the changelog, and then the pages under docs/. */
    static List<Path> pages() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(README, PROJECT.resolve("CHANGELOG.md")));
        try (Stream<Path> docs = Files.list(PROJECT.resolve("docs"))) {
            docs.filter(page -> page.toString().endsWith(".md")).sorted().forEach(pages::add);
        }
        return pages;
    }
}
