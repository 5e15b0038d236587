package example;

import com.google.auto.value.AutoValue;

/** Gives another annotation processor something to generate. */
@AutoValue
abstract class Word {
    static Word of(String text) {
        return new AutoValue_Word(text);
    }

    abstract String text();
}
