package dev.thenable.compiler.rewrite;

import static dev.thenable.compiler.rewrite.RuntimeNames.ASYNC;
import static dev.thenable.compiler.rewrite.RuntimeNames.FRAME;
import static dev.thenable.compiler.rewrite.RuntimeNames.MACHINE;
import static dev.thenable.compiler.rewrite.RuntimeNames.OBJECT;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Finds the lambdas that are passed as bodies, and makes each a {@code Machine}. The call that takes one stays as it
 * is, and so does the name of the lambda's method, by which coverage tools and debuggers know it.
 */
final class BodyLambdas {
    private static final String WORK = "dev/thenable/promise/Work";
    private static final String RUNNABLE = "io/vavr/CheckedRunnable";
    private static final String FACTORY = "java/lang/invoke/LambdaMetafactory";
    private static final Handle METAFACTORY = new Handle(
            Opcodes.H_INVOKESTATIC,
            FACTORY,
            "metafactory",
            MethodType.methodType(
                            CallSite.class,
                            MethodHandles.Lookup.class,
                            String.class,
                            MethodType.class,
                            MethodType.class,
                            MethodHandle.class,
                            MethodType.class)
                    .toMethodDescriptorString(),
            false);

    private static final Map<String, Set<String>> TAKERS = Map.of(
            ASYNC,
            Set.of("async", "run", "runMain", "scope", "runScope"),
            RuntimeNames.TASK_SCOPE,
            Set.of("fork"),
            RuntimeNames.STREAM,
            Set.of("generate"));

    private static final Map<String, String> MACHINE_FOR = Map.of(
            WORK,
            MACHINE,
            RUNNABLE,
            MACHINE,
            "io/vavr/CheckedFunction1",
            MACHINE + "$OfFunction",
            "io/vavr/CheckedConsumer",
            MACHINE + "$OfConsumer");

    private BodyLambdas() {}

    /** Returns whether there were any. */
    static boolean rewriteAll(ClassNode type, SourceFacts facts, Holders holders) throws RewriteException {
        // One method serves several places if javac has copied a finally block or an initialiser, or merged lambdas.
        Map<MethodNode, List<InvokeDynamicInsnNode>> uses = new LinkedHashMap<>();
        Map<String, MethodNode> synthetic = new LinkedHashMap<>();
        type.methods.stream()
                .filter(method -> (method.access & Opcodes.ACC_SYNTHETIC) != 0 && method.name.startsWith("lambda$"))
                .forEach(method -> synthetic.put(type.name + "." + method.name + method.desc, method));
        List<InvokeDynamicInsnNode> deserialisers = new ArrayList<>();
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode instruction : method.instructions) {
                if (instruction instanceof InvokeDynamicInsnNode site
                        && site.bsm.getOwner().equals(FACTORY)) {
                    Handle code = codeOf(site);
                    MethodNode lambda = synthetic.get(code.getOwner() + "." + code.getName() + code.getDesc());
                    if (method.name.equals("$deserializeLambda$")) {
                        deserialisers.add(site);
                    } else if (lambda != null) {
                        uses.computeIfAbsent(lambda, unused -> new ArrayList<>())
                                .add(site);
                    }
                }
            }
        }
        // Every place first, since a body may hold the place of another, and be copied.
        Map<MethodNode, Boolean> bodies = new LinkedHashMap<>();
        uses.forEach((lambda, sites) -> {
            List<InvokeDynamicInsnNode> asBody =
                    sites.stream().filter(BodyLambdas::isPassedAsBody).toList();
            if (!asBody.isEmpty() && !isMethodReference(lambda, facts)) {
                boolean hasOtherUses = asBody.size() < sites.size();
                bodies.put(lambda, hasOtherUses);
                asBody.forEach(BodyLambdas::makeMachine);
                deserialisers.stream()
                        .filter(site -> !hasOtherUses && codeOf(site).getName().equals(lambda.name))
                        .forEach(BodyLambdas::makeMachine);
            }
        });
        for (Map.Entry<MethodNode, Boolean> body : bodies.entrySet()) {
            MethodNode lambda = body.getValue() ? addCopy(type, body.getKey()) : body.getKey();
            new StateMachine(type, lambda, holders).build(machineDescriptor(lambda.desc));
        }
        return !bodies.isEmpty();
    }

    private static Handle codeOf(InvokeDynamicInsnNode site) {
        return (Handle) site.bsmArgs[1];
    }

    /** A body is always the last argument, so only a cast, or the end of a conditional, lies before its call. */
    private static boolean isPassedAsBody(InvokeDynamicInsnNode site) {
        List<TypeInsnNode> casts = castsOf(site);
        AbstractInsnNode next = Instructions.after(casts.isEmpty() ? site : casts.get(casts.size() - 1));
        while (next instanceof JumpInsnNode jump && jump.getOpcode() == Opcodes.GOTO) {
            next = Instructions.after(jump.label);
        }
        return machineFor(site) != null
                && next instanceof MethodInsnNode call
                && TAKERS.getOrDefault(call.owner, Set.of()).contains(call.name)
                && !dropsValue(site, call);
    }

    /** A {@code Work} that is cast to a runnable must give null, and a machine would give its value. */
    private static boolean dropsValue(InvokeDynamicInsnNode site, MethodInsnNode call) {
        return site.desc.endsWith(")L" + WORK + ";") && call.desc.contains("L" + RUNNABLE + ";)");
    }

    /** Those that no other value passes through. A frame would mean that another path has joined this one. */
    private static List<TypeInsnNode> castsOf(InvokeDynamicInsnNode site) {
        List<TypeInsnNode> casts = new ArrayList<>();
        for (AbstractInsnNode next = site.getNext(); next != null; next = next.getNext()) {
            if (next.getOpcode() == Opcodes.CHECKCAST) {
                casts.add((TypeInsnNode) next);
            } else if (next.getOpcode() >= 0 || next instanceof FrameNode) {
                break;
            }
        }
        return casts;
    }

    private static @Nullable String machineFor(InvokeDynamicInsnNode site) {
        return MACHINE_FOR.get(Type.getReturnType(site.desc).getInternalName());
    }

    /** The method that it refers to may wait, so it keeps its thread. A lambda taken for one has no wait to rewrite. */
    private static boolean isMethodReference(MethodNode lambda, SourceFacts facts) {
        int line = Instructions.firstLine(lambda);
        return facts.methodReferenceBodies().stream()
                        .filter(reference -> line == RewriteException.NO_LINE || line == reference.line())
                        .anyMatch(reference -> mayCall(lambda, reference.method()))
                && Wait.findAll(lambda).isEmpty();
    }

    /** A protected method of an outer class is reached through an accessor. */
    private static boolean mayCall(MethodNode lambda, String method) {
        return Arrays.stream(lambda.instructions.toArray())
                .anyMatch(each -> each instanceof MethodInsnNode call
                        && (call.name.equals(method) || call.name.startsWith("access$")));
    }

    private static void makeMachine(InvokeDynamicInsnNode site) {
        Handle code = codeOf(site);
        String machine = Objects.requireNonNull(machineFor(site));
        castsOf(site).forEach(cast -> cast.desc = machine); // it is not Serializable, say, as the lambda was
        site.bsmArgs = new Object[] {
            Type.getMethodType(machineDescriptor(((Type) site.bsmArgs[0]).getDescriptor())),
            new Handle(
                    code.getTag(),
                    code.getOwner(),
                    code.getName(),
                    machineDescriptor(code.getDesc()),
                    code.isInterface()),
            Type.getMethodType(machineDescriptor(((Type) site.bsmArgs[2]).getDescriptor()))
        };
        site.bsm = METAFACTORY;
        site.name = "resume";
        site.desc = Type.getMethodDescriptor(Type.getObjectType(machine), Type.getArgumentTypes(site.desc));
    }

    /** The same parameters and a frame, returning an object. */
    private static String machineDescriptor(String descriptor) {
        return Type.getMethodDescriptor(
                Type.getObjectType(OBJECT),
                Stream.concat(Arrays.stream(Type.getArgumentTypes(descriptor)), Stream.of(Type.getObjectType(FRAME)))
                        .toArray(Type[]::new));
    }

    private static MethodNode addCopy(ClassNode type, MethodNode lambda) {
        MethodNode copy = new MethodNode(
                lambda.access, lambda.name, lambda.desc, lambda.signature, lambda.exceptions.toArray(String[]::new));
        lambda.accept(copy);
        lambda.instructions.resetLabels();
        type.methods.add(copy);
        return copy;
    }
}
