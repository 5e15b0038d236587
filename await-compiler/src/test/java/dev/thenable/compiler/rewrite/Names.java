package dev.thenable.compiler.rewrite;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What random code may use at one place.
 *
 * @param exits whole statements that jump away, such as {@code break v3;}
 * @param emitter the generator's emitter, or null
 * @param scope the scope to fork in, or null
 * @param mayTry false where a long or a double may lie on the stack, since javac itself crashes on a try there
 */
record Names(List<Variable> variables, List<String> exits, String emitter, String scope, boolean mayTry) {
    static final Names NONE = new Names(List.of(), List.of(), null, null, true);

    enum ValueType {
        INT("int"),
        LONG("long"),
        FLOAT("float"),
        DOUBLE("double"),
        BYTE("byte"),
        SHORT("short"),
        CHAR("char"),
        BOOLEAN("boolean"),
        STRING("String"),
        OBJECT("Object"),
        BOX("Box"),
        ARRAY("int[]"),
        /** Can't be named, so it is only declared and logged. */
        HIDDEN("var");

        static final List<ValueType> NUMBERS = List.of(INT, LONG, FLOAT, DOUBLE, BYTE, SHORT, CHAR);
        static final List<ValueType> REFERENCES = List.of(STRING, OBJECT, BOX, ARRAY);
        static final List<ValueType> NAMEABLE =
                Stream.of(values()).filter(each -> each != HIDDEN).toList();

        /** The text of an array would hold its identity. */
        static final List<ValueType> PRINTABLE =
                NAMEABLE.stream().filter(each -> each != ARRAY).toList();

        final String source;

        ValueType(String source) {
            this.source = source;
        }
    }

    record Variable(String name, ValueType type, boolean assignable) {}

    Names with(String name, ValueType type, boolean assignable) {
        List<Variable> more = new ArrayList<>(variables);
        more.add(new Variable(name, type, assignable));
        return new Names(more, exits, emitter, scope, mayTry);
    }

    Names withExits(String... more) {
        return new Names(
                variables, Stream.concat(exits.stream(), Stream.of(more)).toList(), emitter, scope, mayTry);
    }

    Names inSwitchExpression(boolean allowsTry) {
        return new Names(variables, List.of(), emitter, scope, allowsTry);
    }

    Names inLambda(String ownEmitter, String ownScope) {
        return new Names(
                variables.stream().filter(each -> !each.assignable).toList(), List.of(), ownEmitter, ownScope, true);
    }
}
