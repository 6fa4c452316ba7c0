"""Python arguments into what operations work on: shapes, indices and outputs."""
