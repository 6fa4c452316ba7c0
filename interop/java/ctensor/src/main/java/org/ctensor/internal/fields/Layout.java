package org.ctensor.internal.fields;

import org.ctensor.internal.ffi.Reflection;
import org.ctensor.internal.pack.Accessor;
import org.ctensor.internal.pack.Content;
import org.ctensor.internal.pack.PerClass;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The members of a record, a bean, a Kotlin data class or a Scala case class. */
final class Layout {
    /**
     * Kotlin passes these as their bits, and tells them only by a hash at the end of a getter's
     * name. An array has a second one where it may be null.
     */
    private static final Map<String, String> VALUE_CLASSES =
            Map.ofEntries(
                    Map.entry("w2LRezQ", "kotlin.UByte"),
                    Map.entry("Mh2AYeg", "kotlin.UShort"),
                    Map.entry("pVg5ArA", "kotlin.UInt"),
                    Map.entry("s-VKNKU", "kotlin.ULong"),
                    Map.entry("TcUX1vc", "kotlin.UByteArray"),
                    Map.entry("-5HJl4c", "kotlin.UByteArray"),
                    Map.entry("amswpOA", "kotlin.UShortArray"),
                    Map.entry("mR6EDK0", "kotlin.UShortArray"),
                    Map.entry("-hP7Qyg", "kotlin.UIntArray"),
                    Map.entry("9a2mAYU", "kotlin.UIntArray"),
                    Map.entry("Y2RjT0g", "kotlin.ULongArray"),
                    Map.entry("2g2roS4", "kotlin.ULongArray"),
                    Map.entry("UwyO8pc", "kotlin.time.Duration"));

    private static final PerClass<Layout> KNOWN = new PerClass<>(Layout::new);

    /**
     * @param declared what its type promises, or null
     * @param box turns its value into the object that Kotlin means; else null
     */
    record Member(String name, Accessor accessor, Content declared, Method box) {
        Object get(Object owner) {
            Object value = accessor.get(owner);
            try {
                return box == null || value == null ? value : box.invoke(null, value);
            } catch (ReflectiveOperationException failure) {
                throw new IllegalStateException("cannot read " + name, failure);
            }
        }

        /** Whether its type says all: it is a primitive or an array of them, and unboxed. */
        boolean isTyped() {
            Class<?> type = accessor.type();
            return box == null && (type.isArray() ? type.getComponentType() : type).isPrimitive();
        }
    }

    /** Each is a Method or a Field. */
    private final Map<String, java.lang.reflect.Member> found = new LinkedHashMap<>();

    private boolean hidesState;
    private volatile List<Member> members;

    private Layout(Class<?> type) {
        if (type.isRecord()) {
            for (RecordComponent component : type.getRecordComponents()) {
                found.put(component.getName(), component.getAccessor());
            }
        } else if (Reflection.is(type, "ai.djl.huggingface.tokenizers.Encoding")) {
            // By the names that the same tokenizer gives them in Python, which models take.
            found.put("inputIds", method(type, "getIds"));
            found.put("tokenTypeIds", method(type, "getTypeIds"));
            found.put("attentionMask", method(type, "getAttentionMask"));
        } else if (!isOfJdk(type) && !Enum.class.isAssignableFrom(type)) {
            boolean isPlainData = Reflection.is(type, "scala.Product") || isDataClass(type);
            addFields(type, type, isPlainData);
            if (!isPlainData) {
                addGetters(type);
            }
        }
    }

    static Layout of(Class<?> type) {
        return KNOWN.get(type);
    }

    boolean isRecord() {
        return !found.isEmpty();
    }

    /** Inside a sample, an object is taken apart only if nothing of it would be lost. */
    boolean isNestedRecord() {
        return isRecord() && !hidesState;
    }

    List<Member> members() {
        if (members == null) {
            List<Member> made = new ArrayList<>();
            found.forEach((name, member) -> made.add(memberOf(name, member)));
            members = List.copyOf(made);
        }
        return members;
    }

    private static Member memberOf(String name, java.lang.reflect.Member member) {
        if (member instanceof Field field) {
            return new Member(
                    name, Accessor.of(field), Content.declared(field.getGenericType()), null);
        }
        Method getter = (Method) member;
        Method box = boxFor(getter);
        Type declared = box == null ? getter.getGenericReturnType() : Object.class;
        return new Member(name, Accessor.of(getter), Content.declared(declared), box);
    }

    private static Method boxFor(Method getter) {
        String type = VALUE_CLASSES.get(getter.getName().replaceFirst("^[^-]*-?", ""));
        try {
            return type == null
                    ? null
                    : Class.forName(type, true, getter.getDeclaringClass().getClassLoader())
                            .getMethod("box-impl", getter.getReturnType());
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("cannot read " + getter, failure);
        }
    }

    private static boolean isOfJdk(Class<?> type) {
        return type.getClassLoader() == null
                || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }

    private static boolean isDataClass(Class<?> type) {
        return Arrays.stream(type.getMethods())
                .anyMatch(it -> it.getName().matches("component1(-.*)?"));
    }

    /** In the order of their declaration, each through its getter if it has one. */
    private void addFields(Class<?> type, Class<?> level, boolean isPlainData) {
        if (level == Object.class) {
            return;
        }
        addFields(type, level.getSuperclass(), isPlainData);
        for (Field field : level.getDeclaredFields()) {
            int modifiers = field.getModifiers();
            String name = field.getName();
            if (Modifier.isStatic(modifiers)
                    || Modifier.isTransient(modifiers)
                    || name.contains("$")) {
                continue;
            }
            String title = name.substring(0, 1).toUpperCase(Locale.ROOT) + name.substring(1);
            Method getter = method(type, "get" + title, "is" + title, name);
            if (getter != null) {
                found.put(name, getter);
            } else if (Modifier.isPublic(modifiers) || (isPlainData && !isOfJdk(level))) {
                found.put(name, field);
            } else {
                hidesState = true;
            }
        }
    }

    /** Those with no field of their name. Their order in the class is not on record. */
    private void addGetters(Class<?> type) {
        Method[] methods = type.getMethods();
        Arrays.sort(methods, Comparator.comparing(Method::getName));
        for (Method method : methods) {
            String prefix = method.getReturnType() == boolean.class ? "(get|is)" : "get";
            String name = method.getName().replaceFirst("-.*", "");
            if (isGetter(method)
                    && name.matches(prefix + "\\p{Lu}.*")
                    && !found.containsValue(method)) {
                name = name.replaceFirst(prefix, "");
                boolean isAcronym = name.length() > 1 && Character.isUpperCase(name.charAt(1));
                String first = name.substring(0, 1);
                found.putIfAbsent(
                        (isAcronym ? first : first.toLowerCase(Locale.ROOT)) + name.substring(1),
                        method);
            }
        }
    }

    private static boolean isGetter(Method method) {
        return method.getParameterCount() == 0
                && method.getReturnType() != void.class
                && !method.isBridge()
                && !Modifier.isStatic(method.getModifiers())
                && method.getDeclaringClass() != Object.class;
    }

    /** The public getter of the first of these names, or null. */
    private static Method method(Class<?> type, String... names) {
        return Arrays.stream(names)
                .flatMap(
                        name ->
                                Arrays.stream(type.getMethods())
                                        .filter(
                                                it ->
                                                        it.getName().equals(name)
                                                                || it.getName()
                                                                        .startsWith(name + "-")))
                .filter(Layout::isGetter)
                .findFirst()
                .orElse(null);
    }
}
