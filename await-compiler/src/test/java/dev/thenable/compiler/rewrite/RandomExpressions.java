package dev.thenable.compiler.rewrite;

import static dev.thenable.compiler.rewrite.Names.ValueType.ARRAY;
import static dev.thenable.compiler.rewrite.Names.ValueType.BOOLEAN;
import static dev.thenable.compiler.rewrite.Names.ValueType.BOX;
import static dev.thenable.compiler.rewrite.Names.ValueType.DOUBLE;
import static dev.thenable.compiler.rewrite.Names.ValueType.FLOAT;
import static dev.thenable.compiler.rewrite.Names.ValueType.INT;
import static dev.thenable.compiler.rewrite.Names.ValueType.LONG;
import static dev.thenable.compiler.rewrite.Names.ValueType.OBJECT;
import static dev.thenable.compiler.rewrite.Names.ValueType.STRING;

import dev.thenable.compiler.rewrite.Names.ValueType;
import dev.thenable.compiler.rewrite.Names.Variable;
import java.util.List;

/** Writes expressions of a given type, any part of which may wait. The program's {@link Probe} is called p. */
final class RandomExpressions {
    private static final boolean HAS_SWITCH_PATTERNS = Runtime.version().feature() >= 21;

    /** javac 21 itself crashes on a record pattern in a switch, in a lambda that is passed to an overloaded method. */
    private static final boolean SWITCHES_ON_RECORDS = Runtime.version().feature() >= 25;

    private final Dice dice;
    private final RandomStatements statements;

    RandomExpressions(Dice dice, RandomStatements statements) {
        this.dice = dice;
        this.statements = statements;
    }

    String of(ValueType type, Names names) {
        if (dice.oneIn(3) || !dice.mayGrow()) {
            return dice.oneIn(2) ? waitFor(type, "p.later(" + leaf(type, names) + ")") : leaf(type, names);
        }
        return cast(
                type,
                switch (dice.below(12)) {
                    case 0 -> waitFor(type, "p.later(" + of(type, names) + ")");
                    case 1 -> of(BOOLEAN, names) + " ? " + of(type, names) + " : " + of(type, names);
                    case 2, 3 -> switchOf(type, names.inSwitchExpression(false));
                    case 4 -> assignment(type, names);
                    case 5 -> waitFor(type, statements.promise(type, names));
                    default -> operation(type, names);
                });
    }

    String any(Names names) {
        return of(dice.pick(ValueType.NAMEABLE), names);
    }

    /** For a parameter of type Object. A bare null has a type of its own in the verifier. */
    String argument(Names names) {
        return switch (dice.below(8)) {
            case 0 -> "null";
            case 1 -> "Probe.hidden(" + of(INT, names) + ")";
            default -> any(names);
        };
    }

    String waitFor(ValueType type, String promise) {
        return cast(type, dice.oneIn(4) ? promise + ".join()" : "await(" + promise + ")");
    }

    private static String cast(ValueType type, String expression) {
        return "((" + type.source + ") (" + expression + "))";
    }

    String leaf(ValueType type, Names names) {
        List<Variable> variables =
                names.variables().stream().filter(each -> each.type() == type).toList();
        if (!variables.isEmpty() && !dice.oneIn(4)) {
            return dice.pick(variables).name();
        }
        return switch (type) {
            case INT -> dice.pick("p.step()", "-7", "Integer.MIN_VALUE");
            case LONG -> dice.pick("3L", "-81985529216486895L");
            case FLOAT -> dice.pick("1.1f", "-0f", "Float.NaN");
            case DOUBLE -> dice.pick("2.3", "-0d", "Double.MIN_VALUE");
            case BYTE, SHORT -> cast(type, "-" + dice.below(40_000));
            case CHAR -> dice.pick("'c'", "Character.MAX_VALUE");
            case BOOLEAN -> "p.flip()";
            case STRING -> dice.pick("\"a\"", "\"b\"");
            case OBJECT -> cast(type, dice.pick("\"o\"", "4", "null", "new Pair(\"l\", 2)"));
            case BOX -> "new Box(p, null, 1)";
            case ARRAY -> cast(type, "new int[] {1, 2}");
            case HIDDEN -> "Probe.hidden(" + dice.below(9) + ")";
        };
    }

    private String assignment(ValueType type, Names names) {
        List<Variable> targets = names.variables().stream()
                .filter(each -> each.type() == type && each.assignable())
                .toList();
        if (targets.isEmpty()) {
            return operation(type, names);
        }
        String operator = ValueType.NUMBERS.contains(type)
                ? dice.pick(" = ", " += ", " *= ", " -= ")
                : type == STRING ? " += " : type == BOOLEAN ? " ^= " : " = ";
        return dice.pick(targets).name() + operator + of(type, names);
    }

    private String operation(ValueType type, Names names) {
        return switch (type) {
            case BOOLEAN -> condition(names);
            case STRING -> text(names);
            case OBJECT ->
                dice.oneIn(2)
                        ? "new Pair(" + printable(names) + ", " + of(LONG, names) + ")"
                        : dice.oneIn(2) ? printable(names) : "new Pair(new Pair(null, " + of(INT, names) + "), 1)";
            case BOX ->
                "new Box(p, " + argument(names) + ", " + of(DOUBLE, names) + ")"
                        + (dice.oneIn(3) ? " { { p.log(" + leaf(LONG, names.inLambda(null, null)) + "); } }" : "");
            case ARRAY ->
                dice.oneIn(3)
                        ? "(new int[1][2 + (" + of(INT, names) + " & 1)])[0]"
                        : "new int[] {" + of(INT, names) + ", " + of(INT, names) + "}";
            default -> number(type, names);
        };
    }

    private String printable(Names names) {
        return of(dice.pick(ValueType.PRINTABLE), names);
    }

    private String number(ValueType type, Names names) {
        return switch (dice.below(6)) {
            case 0 -> of(ARRAY, names) + "[" + of(INT, names) + " & 1]";
            case 1 -> of(ARRAY, names) + "[" + of(INT, names) + " & 1] += " + of(type, names);
            case 2 -> of(BOX, names) + ".count -= " + of(type, names);
            case 3 -> of(BOX, names) + ".new Lid(" + of(INT, names) + ").size";
            default ->
                of(type, names) + dice.pick(" + ", " * ", " - ", " / ") + of(dice.pick(ValueType.NUMBERS), names);
        };
    }

    private String text(Names names) {
        return switch (dice.below(4)) {
            case 0 -> of(STRING, names) + " + \"-\" + " + printable(names) + " + " + printable(names);
            case 1 -> of(BOX, names) + ".text += " + printable(names);
            case 2 -> "new StringBuilder(\"\" + " + of(STRING, names) + ").append(" + of(LONG, names) + ").toString()";
            default ->
                "p.mix("
                        + String.join(
                                ", ",
                                argument(names),
                                of(LONG, names),
                                of(FLOAT, names),
                                argument(names),
                                of(DOUBLE, names))
                        + ")";
        };
    }

    private String condition(Names names) {
        String bound = dice.newName();
        return switch (dice.below(HAS_SWITCH_PATTERNS ? 5 : 4)) {
            case 0 -> of(BOOLEAN, names) + dice.pick(" && ", " || ", " ^ ", " && !") + of(BOOLEAN, names);
            case 1, 2 -> of(dice.pick(ValueType.NUMBERS), names) + " < " + of(dice.pick(ValueType.NUMBERS), names);
            case 3 ->
                "Probe.same(" + of(OBJECT, names) + ") instanceof String " + bound + " && "
                        + of(BOOLEAN, names.with(bound, STRING, false)) + " && !" + bound + ".isEmpty()";
            default ->
                of(OBJECT, names) + " instanceof Pair(String " + bound + ", long " + bound + "r) && "
                        + of(BOOLEAN, names.with(bound, STRING, false)) + " && " + bound + "r > 0";
        };
    }

    /** Around a try, javac moves the operands that lie beneath into locals, half-built objects included. */
    String constructorAroundTry(Names names) {
        String argument = switchOf(dice.pick(ValueType.NAMEABLE), names.inSwitchExpression(true));
        return "new Pair(new Box(p, " + argument + ", " + of(DOUBLE, names) + "), " + of(LONG, names) + ")";
    }

    private String switchOf(ValueType type, Names names) {
        if (HAS_SWITCH_PATTERNS && dice.oneIn(2)) {
            return patternSwitch(type, names);
        }
        String head = dice.oneIn(3)
                ? "switch (" + of(STRING, names) + ") {\ncase \"a\" -> "
                : "switch (" + of(INT, names) + " & 3) {\ncase 2, 3 -> ";
        String rest = names.mayTry() && dice.oneIn(2)
                ? "try {\nyield " + of(type, names) + ";\n} catch (Exception " + dice.newName() + ") {\nyield "
                        + of(type, names) + ";\n}\n"
                : statements.block(names) + "yield " + of(type, names) + ";\n";
        return head + of(type, names) + ";\ndefault -> {\n" + rest + "}\n}";
    }

    private String patternSwitch(ValueType type, Names names) {
        String text = dice.newName();
        String number = dice.newName();
        Names guarded = names.with(text, STRING, false);
        String pair = SWITCHES_ON_RECORDS
                ? "Pair(String " + text + ", long " + number + ") -> " + of(type, guarded.with(number, LONG, false))
                : "Pair " + number + " -> " + of(type, names);
        return "switch (" + of(OBJECT, names) + ") {\ncase String " + text + " when "
                + waitFor(BOOLEAN, "p.later(p.flip())") + " -> " + of(type, guarded) + ";\ncase " + pair
                + ";\ncase null, default -> " + of(type, names) + ";\n}";
    }
}
