package dev.thenable.compiler;

import java.util.HashSet;
import java.util.Set;
import javax.annotation.processing.ProcessingEnvironment;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.ModuleElement;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.type.UnionType;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import org.jspecify.annotations.Nullable;

/**
 * The classes to which the JVM lets one type's code cast (JVMS 5.4.4). It learns them from the types in that code,
 * because looking a class up by name could make javac load, or complain of, one that the user never named.
 */
final class Casts {
    /** What javac's own code may hold, for boxing, loops, resources, assertions and strings. */
    private static final Set<String> IMPLICIT = Set.of(
            "java.lang.AssertionError",
            "java.lang.AutoCloseable",
            "java.lang.Boolean",
            "java.lang.Byte",
            "java.lang.Character",
            "java.lang.Class",
            "java.lang.Double",
            "java.lang.Float",
            "java.lang.Integer",
            "java.lang.Long",
            "java.lang.Object",
            "java.lang.Short",
            "java.lang.String",
            "java.lang.StringBuilder",
            "java.lang.Throwable",
            "java.util.Iterator");

    private final Elements elements;
    private final String ownPackage;
    private final @Nullable ModuleElement ownModule;
    private final Set<ModuleElement> readable = new HashSet<>();
    private final Set<Element> met = new HashSet<>();
    private final Set<String> allowed = new HashSet<>(IMPLICIT);

    Casts(ProcessingEnvironment javac, TypeElement user) {
        elements = javac.getElementUtils();
        ownPackage = elements.getPackageOf(user).getQualifiedName().toString();
        ownModule = elements.getModuleOf(user);
        if (ownModule != null) {
            readDependencies(ownModule, true);
        }
    }

    boolean allows(String binaryName) {
        return allowed.contains(binaryName)
                || binaryName
                        .substring(0, Math.max(0, binaryName.lastIndexOf('.')))
                        .equals(ownPackage);
    }

    /** Learns every class that a value of this type may be erased to. */
    void meet(@Nullable TypeMirror type) {
        if (type == null) {
            return;
        }
        switch (type.getKind()) {
            case ARRAY -> meet(((ArrayType) type).getComponentType());
            case TYPEVAR -> meet(((TypeVariable) type).getUpperBound());
            case INTERSECTION -> ((IntersectionType) type).getBounds().forEach(this::meet);
            case UNION -> ((UnionType) type).getAlternatives().forEach(this::meet);
            case DECLARED -> meetClass((TypeElement) ((DeclaredType) type).asElement());
            default -> {}
        }
    }

    private void meetClass(TypeElement type) {
        if (met.add(type)) {
            // A protected member class is public in its class file.
            if ((type.getModifiers().contains(Modifier.PUBLIC)
                            || type.getModifiers().contains(Modifier.PROTECTED))
                    && isExported(type)) {
                allowed.add(elements.getBinaryName(type).toString());
            }
            meet(type.getSuperclass());
            type.getInterfaces().forEach(this::meet);
            if (type.getKind() == ElementKind.RECORD) {
                type.getRecordComponents().forEach(component -> meet(component.asType()));
            }
        }
    }

    private boolean isExported(TypeElement type) {
        ModuleElement module = elements.getModuleOf(type);
        if (module == null || ownModule == null || module.equals(ownModule)) {
            return true;
        }
        PackageElement home = elements.getPackageOf(type);
        return (ownModule.isUnnamed() || readable.contains(module))
                && ElementFilter.exportsIn(module.getDirectives()).stream()
                        .anyMatch(export -> export.getPackage().equals(home)
                                && (export.getTargetModules() == null
                                        || export.getTargetModules().contains(ownModule)));
    }

    private void readDependencies(ModuleElement module, boolean all) {
        for (ModuleElement.RequiresDirective requires : ElementFilter.requiresIn(module.getDirectives())) {
            if ((all || requires.isTransitive()) && readable.add(requires.getDependency())) {
                readDependencies(requires.getDependency(), false);
            }
        }
    }
}
