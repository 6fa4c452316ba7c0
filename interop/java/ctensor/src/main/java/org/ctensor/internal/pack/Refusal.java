package org.ctensor.internal.pack;

/**
 * Stands in the place of an object that is not read. Whoever meets it knows that place.
 *
 * @param why follows the object's type in a sentence, and names the way in
 * @param isArray whether the object holds numbers all the same, as a sparse matrix does
 */
public record Refusal(Object object, String why, boolean isArray) {
    /** The end of a sentence that starts with the place. */
    public String complaint() {
        return " is " + Nodes.describe(object) + why;
    }
}
