package dev.thenable.compiler.rewrite;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** Warns of a body that HotSpot would have compiled as written, but will only interpret once rewritten (W8). */
final class JitLimit {
    /** HotSpot's {@code HugeMethodLimit}. */
    private static final int MAX_BYTES = 8000;

    private JitLimit() {}

    static void check(ClassNode type, byte[] original, byte[] rewritten, BiConsumer<Integer, String> warnAtLine) {
        Map<String, Integer> before = codeSizes(original);
        Map<String, Integer> after = codeSizes(rewritten);
        type.methods.forEach(method -> {
            int was = before.getOrDefault(method.name, 0);
            Integer now = after.remove(method.name);
            if (now != null && was <= MAX_BYTES && now > MAX_BYTES) {
                warnAtLine.accept(
                        Instructions.firstLine(method),
                        "The code that suspends and resumes this body takes it from " + was + " to " + now
                                + " bytes. HotSpot compiles no method of over " + MAX_BYTES + ", so it will run many"
                                + " times slower. Move parts of it into methods that return async(...), and await those.");
            }
        });
    }

    /** The largest for each method name. ASM's visitors do not give it, so this follows JVMS 4.1. */
    private static Map<String, Integer> codeSizes(byte[] classFile) {
        ClassReader file = new ClassReader(classFile);
        char[] buffer = new char[file.getMaxStringLength()];
        Map<String, Integer> sizes = new HashMap<>();
        int interfaces = file.header + 6;
        int offset = interfaces + 2 + 2 * file.readUnsignedShort(interfaces);
        for (int table = 0; table < 2; table++) { // fields and methods are laid out alike
            int members = file.readUnsignedShort(offset);
            for (offset += 2; members > 0; members--) {
                String name = file.readUTF8(offset + 2, buffer);
                int attributes = file.readUnsignedShort(offset + 6);
                for (offset += 8; attributes > 0; attributes--) {
                    if (file.readUTF8(offset, buffer).equals("Code")) {
                        sizes.merge(name, file.readInt(offset + 10), Math::max);
                    }
                    offset += 6 + file.readInt(offset + 2);
                }
            }
        }
        return sizes;
    }
}
