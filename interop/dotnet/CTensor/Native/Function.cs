namespace CTensor;

/// <summary>A function of the Python API, looked up at its first call.</summary>
/// <param name="path">Its dotted name below <c>ctensor</c>.</param>
/// <param name="keywords">The names of the last arguments of each call, with commas between.</param>
internal sealed unsafe class Function(string path, string? keywords = null)
{
    private nint pointer;

    public nint Pointer => pointer != 0 ? pointer : Find();

    private nint Find()
    {
        nint found;
        fixed (byte* name = CString(path), names = keywords == null ? null : CString(keywords))
        {
            Core.Table->Lookup(name, names, &found).Check();
        }
        return pointer = found;
    }

    private static byte[] CString(string text) => System.Text.Encoding.UTF8.GetBytes(text + '\0');
}
