using System.IO;
using System.Reflection;
using System.Runtime.Loader;
using Microsoft.Win32.SafeHandles;

namespace CTensor;

/// <summary>Finds the files that are built for each platform.</summary>
internal static unsafe class Platform
{
    private const string RuntimeFile = "ctensor-runtime.pack";
    private const string UseAPython =
        "Set CTENSOR_PYTHON to a Python that has ctensor, "
        + "and use the file that its `python -m ctensor assembly` prints.";

    /// <summary>The portable runtime identifier, such as linux-x64.</summary>
    public static readonly string Name =
        (OperatingSystem.IsWindows() ? "win-" : OperatingSystem.IsMacOS() ? "osx-" : "linux-")
        + RuntimeInformation.ProcessArchitecture.ToString().ToLowerInvariant();

    /// <summary>The library is inside the assembly, so that a reference to that one file is enough.</summary>
    public static nint LoadStartLibrary()
    {
        using Stream library = typeof(Platform).Assembly.GetManifestResourceStream($"start/{Name}")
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
                $"this CTensor.dll has no runtime that loads on {RuntimeInformation.RuntimeIdentifier}. {UseAPython}",
                error);
        }
    }

    /// <summary>Null for an assembly that came from a stream, or that lies inside a program of one file.</summary>
    [UnconditionalSuppressMessage("SingleFile", "IL3000", Justification = "An empty location gives null.")]
    public static string? Folder => Path.GetDirectoryName(typeof(Platform).Assembly.Location);

    /// <summary>Gives null if the program has no bundled runtime.</summary>
    public static Stream? OpenRuntime()
    {
        string inPackage = $"runtimes/{Name}/native/{RuntimeFile}";
        string own = Folder ?? AppContext.BaseDirectory;
        string listed = AppContext.GetData("NATIVE_DLL_SEARCH_DIRECTORIES") as string ?? "";
        string[] files =
        [
            // A plug-in's files lie beside its own assembly, and a script uses the package in place.
            Path.Combine(own, RuntimeFile),
            Path.Combine(own, inPackage),
            Path.Combine(own, "..", "..", inPackage),
            .. listed.Split(Path.PathSeparator, StringSplitOptions.RemoveEmptyEntries)
                .Select(folder => Path.Combine(folder, RuntimeFile)),
        ];

        // CTensor.targets puts it into an assembly of the user's.
        IEnumerable<Assembly> assemblies = AssemblyLoadContext.GetLoadContext(typeof(Platform).Assembly)!.Assemblies;
        return Embedded(assemblies, inPackage)
            ?? (Array.Find(files, File.Exists) is string file ? File.OpenRead(file) : null)
            ?? Embedded(AppDomain.CurrentDomain.GetAssemblies(), inPackage);
    }

    private static Stream? Embedded(IEnumerable<Assembly> assemblies, string name) => assemblies
        .Where(assembly => !assembly.IsDynamic)
        .Select(assembly => assembly.GetManifestResourceStream(name))
        .FirstOrDefault(stream => stream != null);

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
