package dev.thenable.loop.internal.wait;

import dev.thenable.loop.internal.support.Tally;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Collects what a loop's waits say of themselves. Each sort of wait brings a section, which keeps very many short. */
public final class Dump {
    /** Gathers the waits of one sort. */
    public interface Section {
        List<String> lines();
    }

    private final Map<Class<?>, Section> sections = new LinkedHashMap<>();
    private final Tally<String> others = new Tally<>();

    Dump() {}

    /** The one section of that class, made on first use. */
    public <S extends Section> S section(Class<S> type, Supplier<S> create) {
        return type.cast(sections.computeIfAbsent(type, absent -> create.get()));
    }

    /** For a wait that needs only to be counted. */
    public void count(String what) {
        others.add(what, 1);
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>();
        sections.values().forEach(section -> lines.addAll(section.lines()));
        lines.addAll(others.lines("other waits"));
        return lines;
    }
}
