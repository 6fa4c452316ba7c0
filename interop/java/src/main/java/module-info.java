/** Tensors and padded batches from nested Java data. */
module org.ctensor {
    exports org.ctensor;
}
