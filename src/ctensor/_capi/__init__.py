"""The C table of interop/include/ctensor.h, through which Java and C# call the library."""


def does_nothing() -> None:
    """Calling it lets the interpreter do what waits for a thread that otherwise runs no bytecode."""
