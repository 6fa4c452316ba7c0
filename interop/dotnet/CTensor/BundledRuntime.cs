namespace CTensor;

/// <summary>
/// The private Python that runs ctensor's core. It unpacks itself on first use, so only an image that will be
/// read-only needs this class.
/// </summary>
public static class BundledRuntime
{
    /// <summary>Unpacks all of the runtime into <c>CTENSOR_CACHE_DIR</c>, or else the user's cache.</summary>
    /// <exception cref="InvalidOperationException">There is no runtime, or the folder will not do.</exception>
    public static void Unpack() => Interpreter.UnpackRuntime();
}
