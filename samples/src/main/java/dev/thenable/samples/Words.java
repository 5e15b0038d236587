package dev.thenable.samples;

import static java.util.Comparator.comparing;

import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How often each word occurs. A word is a run of letters, with their accents; case is ignored. */
final class Words {
    private static final Pattern WORD = Pattern.compile("\\p{L}[\\p{L}\\p{M}]*");

    private final Map<String, Long> counts = new HashMap<>();
    private int texts;

    record Count(String word, long times) {}

    static Words in(String text) {
        Words words = new Words();
        words.texts = 1;
        // An accented letter can be saved as one character or as two.
        Matcher word = WORD.matcher(Normalizer.normalize(text, Normalizer.Form.NFC));
        while (word.find()) {
            words.counts.merge(word.group().toLowerCase(Locale.ROOT), 1L, Long::sum);
        }
        return words;
    }

    void add(Words other) {
        texts += other.texts;
        other.counts.forEach((word, times) -> counts.merge(word, times, Long::sum));
    }

    /** The most frequent first, and ties by spelling, so that the order in which files finish never shows. */
    List<Count> top(int limit) {
        return counts.entrySet().stream()
                .map(entry -> new Count(entry.getKey(), entry.getValue()))
                .sorted(comparing(Count::times).reversed().thenComparing(Count::word))
                .limit(limit)
                .toList();
    }

    long total() {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    int distinct() {
        return counts.size();
    }

    int texts() {
        return texts;
    }
}
