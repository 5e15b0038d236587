package dev.thenable.compiler.rewrite;

import static dev.thenable.compiler.rewrite.Names.ValueType.ARRAY;
import static dev.thenable.compiler.rewrite.Names.ValueType.BOOLEAN;
import static dev.thenable.compiler.rewrite.Names.ValueType.HIDDEN;
import static dev.thenable.compiler.rewrite.Names.ValueType.INT;
import static dev.thenable.compiler.rewrite.Names.ValueType.OBJECT;
import static dev.thenable.compiler.rewrite.Names.ValueType.STRING;
import static java.util.stream.Collectors.joining;

import dev.thenable.compiler.rewrite.Names.ValueType;

/** Writes bodies and their statements. Every loop is bounded and every jump conditional, so all of it compiles and ends. */
final class RandomStatements {
    private final Dice dice;
    private final RandomExpressions expressions;

    RandomStatements(Dice dice) {
        this.dice = dice;
        this.expressions = new RandomExpressions(dice, this);
    }

    /** An expression that starts a body, whose value has the given type. */
    String promise(ValueType type, Names names) {
        String timeout = dice.oneIn(6) ? ".timeout(java.time.Duration.ofMillis(" + (1 + dice.below(5)) + "))" : "";
        if (dice.oneIn(4)) {
            String scope = dice.newName();
            return "Async.scope(" + scope + " -> " + body(type, names.inLambda(null, scope)) + ")" + timeout;
        }
        // With a cast javac has no overloads to try, which is much quicker.
        return (dice.oneIn(4) ? "async(() -> " : "async((Work<Object>) () -> ") + body(type, names.inLambda(null, null))
                + ")" + timeout;
    }

    private String body(ValueType type, Names names) {
        String code = block(names.withExits("return " + expressions.leaf(type, names) + ";"));
        return "{\n" + code + "return " + expressions.of(type, names) + ";\n}";
    }

    private String bodyWithoutValue(Names names) {
        return "{\n" + block(names.withExits("return;")) + "}";
    }

    /** Ends by logging most of its variables, so that some are dead at a wait and any wrong one shows. */
    String block(Names outer) {
        StringBuilder code = new StringBuilder();
        Names names = outer;
        int locals = dice.oneIn(50) ? 20 + dice.below(30) : dice.below(3);
        if (locals > 3) {
            dice.stopGrowing(); // each wait has code for each local, and a method may have 64 KB
        }
        for (; locals > 0; locals--) {
            names = declare(names, locals > 3, code);
        }
        for (int count = 1 + dice.below(2); count > 0; count--) {
            code.append(dice.mayGrow() ? statement(names) : simpleStatement(names));
        }
        return code
                + names.variables().stream()
                        .filter(unused -> !dice.oneIn(4))
                        .map(variable -> ", " + variable.name())
                        .collect(joining("", "p.log(\"" + dice.newName() + "\"", ");\n"));
    }

    private Names declare(Names names, boolean oneOfMany, StringBuilder code) {
        String name = dice.newName();
        ValueType type = dice.oneIn(12) ? HIDDEN : dice.pick(ValueType.NAMEABLE);
        code.append(type.source).append(' ').append(name);
        if (type == HIDDEN || oneOfMany || dice.oneIn(2)) {
            code.append(" = ").append(expressions.leaf(type, names));
        } else if (ValueType.REFERENCES.contains(type) && dice.oneIn(3)) {
            code.append(" = null");
        } else if (dice.oneIn(3)) {
            code.append(";\n").append(simpleStatement(names)); // while it is unset
            code.append("if (p.flip()) " + name + " = " + expressions.of(type, names) + ";\n");
            code.append("else " + name + " = " + expressions.leaf(type, names));
        } else {
            code.append(" = ").append(expressions.of(type, names));
        }
        code.append(";\n");
        return names.with(name, type, !dice.oneIn(3));
    }

    private String simpleStatement(Names names) {
        if (names.emitter() != null && dice.oneIn(2)) {
            return names.emitter() + ".emit(" + expressions.of(OBJECT, names) + ");\n";
        } else if (!names.exits().isEmpty() && dice.oneIn(4)) {
            return "if (" + expressions.of(BOOLEAN, names) + ") " + dice.pick(names.exits()) + "\n";
        }
        return "p.log(0, " + expressions.argument(names) + ");\n";
    }

    private String statement(Names names) {
        if (names.scope() != null && dice.oneIn(2)) {
            Names child = names.inLambda(null, dice.oneIn(4) ? names.scope() : null);
            return names.scope() + ".fork(() -> " + (dice.oneIn(2) ? body(INT, child) : bodyWithoutValue(child))
                    + ");\n";
        }
        return switch (dice.below(14)) {
            case 0 -> "if (" + expressions.of(BOOLEAN, names) + ") " + braced(names) + "else " + braced(names);
            case 1, 2, 3 -> loop(names);
            case 4, 5, 6 -> names.mayTry() ? tryStatement(names) : loop(names);
            case 10 -> names.mayTry() ? "p.log(0, " + expressions.constructorAroundTry(names) + ");\n" : loop(names);
            case 7 ->
                "switch (" + expressions.of(INT, names) + " & 3) {\ncase 0: " + braced(names) + "case 1: "
                        + simpleStatement(names.withExits("break;")) + "break;\ndefault: " + simpleStatement(names)
                        + "}\n";
            case 8 -> bodyStatement(names);
            case 9 -> "if (" + expressions.of(BOOLEAN, names) + " && p.flip()) throw new Boom();\n";
            default -> simpleStatement(names);
        };
    }

    private String bodyStatement(Names names) {
        String scope = dice.newName();
        String started = dice.oneIn(2)
                ? "async(() -> " + bodyWithoutValue(names.inLambda(null, null)) + ")"
                : "Async.runScope(" + scope + " -> " + bodyWithoutValue(names.inLambda(null, scope)) + ")";
        return started + dice.pick(";\n", ".cancel();\n", ".join();\n", ".join();\n");
    }

    private String braced(Names names) {
        return "{\n" + block(names) + "}\n";
    }

    private String loop(Names names) {
        String label = dice.newName();
        String each = dice.newName();
        Names inside = names.withExits("break " + label + ";", "continue " + label + ";");
        String head = label + ": ";
        return switch (dice.below(6)) {
            case 0 ->
                head + "for (int " + each + " = 0; " + each + " < 2; " + each + " += "
                        + expressions.waitFor(INT, "p.later(1)") + ") " + braced(inside);
            case 1 ->
                "int " + each + " = 0;\n" + head + "do " + braced(inside) + "while (++" + each + " < 3 && "
                        + expressions.of(BOOLEAN, names) + ");\n";
            case 2 ->
                head + "for (int " + each + " : " + expressions.of(ARRAY, names) + ") "
                        + braced(inside.with(each, INT, true));
            case 3 ->
                head + "for (String " + each + " : java.util.Arrays.asList(\"x\", " + expressions.of(STRING, names)
                        + ")) " + braced(inside.with(each, STRING, false));
            default ->
                head + "for (Object " + each + " : " + generator(names) + ".awaitEach()) "
                        + braced(inside.with(each, OBJECT, false));
        };
    }

    private String generator(Names names) {
        String emitter = dice.newName();
        return "AsyncStream.<Object>generate(" + emitter + " -> {\n" + emitter + ".emit(1);\n"
                + block(names.inLambda(emitter, null).withExits("return;")) + "})" + dice.pick("", "", ".take(2)");
    }

    private String tryStatement(Names names) {
        boolean hasResource = dice.oneIn(3);
        String code = hasResource
                ? "try (AutoCloseable " + dice.newName() + " = p.open(" + expressions.argument(names) + ")) "
                : "try ";
        code += braced(names);
        boolean catches = !dice.oneIn(3);
        if (catches) {
            String error = dice.newName();
            code += "catch (" + dice.pick("Exception", "Throwable", "Boom | IllegalStateException") + " " + error
                    + ") {\n" + block(names) + "p.log(" + error + ");\n}\n";
        }
        return (catches || hasResource) && dice.oneIn(2) ? code : code + "finally " + braced(names);
    }
}
