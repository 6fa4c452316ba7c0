using System.IO;
using Microsoft.Win32.SafeHandles;

namespace CTensor;

/// <summary>Finds the files that are built for each platform.</summary>
internal static unsafe class Platform
{
    private const string RuntimeFile = "ctensor-runtime.pack";
    private const string UseAPython =
        "Set CTENSOR_PYTHON to a Python that has ctensor, and use the file that its `python -m ctensor assembly` prints.";

    /// <summary>The portable runtime identifier, such as linux-x64.</summary>
    private static readonly string Name =
        (OperatingSystem.IsWindows() ? "win-" : OperatingSystem.IsMacOS() ? "osx-" : "linux-")
        + RuntimeInformation.ProcessArchitecture.ToString().ToLowerInvariant();

    /// <summary>The library is inside the assembly, so that a reference to that one file is enough.</summary>
    public static nint LoadStartLibrary()
    {
        using Stream library = typeof(Platform).Assembly.GetManifestResourceStream($"{Name}/start")
            ?? throw new InvalidOperationException($"this CTensor.dll has no runtime for {Name}. {UseAPython}");
        try
        {
            return OperatingSystem.IsWindows() ? LoadFromLastingFile(library)
                : OperatingSystem.IsLinux() ? LoadFromMemory(library) : LoadFromFile(library);
        }
        catch (Exception error) when (error is UnauthorizedAccessException or DirectoryNotFoundException)
        {
            throw new InvalidOperationException(
                $"ctensor cannot write its native library to the temporary folder: {error.Message}", error);
        }
        catch (Exception error) when (error is IOException or DllNotFoundException)
        {
            throw new InvalidOperationException(
                $"this CTensor.dll has no runtime that loads on {RuntimeInformation.RuntimeIdentifier}. {UseAPython}", error);
        }
    }

    /// <summary>Gives null if the program has no bundled runtime.</summary>
    public static Stream? OpenRuntime()
    {
        string native = Path.Combine("runtimes", Name, "native");
        string own = Path.GetDirectoryName(typeof(Platform).Assembly.Location) ?? AppContext.BaseDirectory;
        string listed = AppContext.GetData("NATIVE_DLL_SEARCH_DIRECTORIES") as string ?? "";
        // The list is the program's. A plug-in's files lie beside its own assembly.
        string[] folders = [own, Path.Combine(own, native), .. listed.Split(Path.PathSeparator)];
        foreach (string folder in folders)
        {
            if (folder != "" && Path.Combine(folder, RuntimeFile) is var file && File.Exists(file))
            {
                return File.OpenRead(file);
            }
        }
        return null;
    }

    // The descriptor stays open: the loader knows a library by its path, which must not come to mean another.
    private static nint LoadFromMemory(Stream library)
    {
        const int CloseOnExec = 1;
        var create = (delegate* unmanaged<byte*, int, int>)NativeLibrary.GetExport(
            NativeLibrary.GetMainProgramHandle(), "memfd_create");
        int descriptor;
        fixed (byte* label = "ctensor-start"u8)
        {
            descriptor = create(label, CloseOnExec);
        }
        if (descriptor < 0)
        {
            return LoadFromFile(library);
        }
        using (var file = new FileStream(new SafeFileHandle(descriptor, ownsHandle: false), FileAccess.Write))
        {
            library.CopyTo(file);
        }
        return NativeLibrary.Load($"/proc/self/fd/{descriptor}");
    }

    // Windows cannot delete a library that is loaded, so its copy stays, and serves later processes. The folder does
    // not have to be trusted: a copy is compared and loaded while nobody can change or move it.
    private static nint LoadFromLastingFile(Stream library)
    {
        const int MostCopies = 1000;
        byte[] wanted = new byte[library.Length], found = new byte[library.Length + 1];
        library.ReadExactly(wanted);
        string stem = Path.Combine(Path.GetTempPath(), $"ctensor-start-{typeof(Platform).Module.ModuleVersionId:N}");
        for (int number = 0; number < MostCopies; number++)
        {
            var copy = new FileInfo($"{stem}-{number}.dll");
            WriteIfMissing(copy.FullName, wanted);
            try
            {
                using FileStream held = copy.Open(FileMode.Open, FileAccess.Read, FileShare.Read);
                int count = held.ReadAtLeast(found, found.Length, throwOnEndOfStream: false);
                if (found.AsSpan(0, count).SequenceEqual(wanted) && copy.LinkTarget == null)
                {
                    return NativeLibrary.Load(copy.FullName, typeof(Platform).Assembly, DllImportSearchPath.System32);
                }
            }
            catch (Exception error) when (error is IOException or UnauthorizedAccessException)
            {
                // Another process is writing it, or it is another user's.
            }
        }
        throw new IOException($"no copy of {stem} can be used");
    }

    private static void WriteIfMissing(string path, byte[] content)
    {
        const int FileExists = unchecked((int)0x80070050);
        try
        {
            using SafeFileHandle file = File.OpenHandle(path, FileMode.CreateNew, FileAccess.Write, FileShare.None);
            RandomAccess.Write(file, content, 0);
        }
        catch (IOException error) when (error.HResult == FileExists)
        {
        }
    }

    private static nint LoadFromFile(Stream library)
    {
        DirectoryInfo folder = Directory.CreateTempSubdirectory("ctensor-");
        try
        {
            string path = Path.Combine(folder.FullName, "start");
            using (FileStream file = File.Create(path))
            {
                library.CopyTo(file);
            }
            return NativeLibrary.Load(path);
        }
        finally
        {
            folder.Delete(recursive: true);
        }
    }
}
