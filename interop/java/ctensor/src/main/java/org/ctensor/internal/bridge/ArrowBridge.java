package org.ctensor.internal.bridge;

import org.ctensor.Resource;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.pack.CoreData;

/** What ctensor-arrow calls, with the addresses of the two structs of Arrow's C data interface. */
public final class ArrowBridge {
    private ArrowBridge() {}

    /** Moves the structs into data that a source may give. The packer releases it. */
    public static Object take(long schema, long array, boolean hasRows) {
        return new CoreData(
                new Handle(Core.handle("host.ArrowStructs", schema, array)), true, hasRows);
    }

    /** Fills the structs with a tensor or a ragged. */
    public static void give(Resource data, long schema, long array) {
        Core.run("host.fill_arrow_structs", data, schema, array);
    }
}
