package org.ctensor.internal.fields;

import org.ctensor.internal.pack.Content;

import java.util.Arrays;

/** One field of all the samples. */
final class Column {
    final String name;

    /** Of one sample's value. */
    Content content;

    /** Whether no sample has an element, so that the content is only what was declared. */
    boolean isEmpty;

    /** Any data, with a row for each sample. For objects, it is an array of them. */
    private Object data;

    // In place of the data, where the member's type says all.
    final Layout.Member member;
    final Object[] owners;

    Column(String name, Content content, Object data) {
        this(name, content, null, null);
        this.data = data;
    }

    Column(String name, Content content, Layout.Member member, Object[] owners) {
        this.name = name;
        this.content = content;
        this.member = member;
        this.owners = owners;
    }

    Object data() {
        return data = data == null ? valuesOf(member, owners) : data;
    }

    static Object[] valuesOf(Layout.Member member, Object[] owners) {
        Object[] values = new Object[owners.length];
        if (member.box() == null) {
            member.accessor().objects(owners, 0, owners.length, values);
        } else {
            Arrays.setAll(values, i -> member.get(owners[i]));
        }
        return values;
    }

    boolean isList() {
        return !content.isNumbers();
    }

    boolean isScalars() {
        return content.isNumbers() && content.rank() == 0;
    }
}
