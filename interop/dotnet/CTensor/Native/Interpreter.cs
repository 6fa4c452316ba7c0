using System.IO;

namespace CTensor;

/// <summary>Runs the start-up code that all hosts share.</summary>
internal static unsafe class Interpreter
{
    private const int MessageSize = 8192;

    // The process has one Python, and this object is the same in every AssemblyLoadContext.
    private static readonly object StartLock = AppDomain.CurrentDomain;

    // What native code reads during one step. The lock guards them.
    private static readonly List<nint> Texts = [];
    private static Stream? runtime;
    private static nint library;

    /// <summary>Joins the Python of this process or starts one, or throws an error that names the fix.</summary>
    public static Table* Connect() =>
        (Table*)Run("ct_start", (step, host, problem) => ((delegate* unmanaged<nint, nint, nint>)step)(host, problem));

    public static void UnpackRuntime() =>
        Run("ct_unpack", (step, host, problem) => ((delegate* unmanaged<nint, nint, byte>)step)(host, problem));

    private static nint Run(string name, Func<nint, nint, nint, nint> call)
    {
        lock (StartLock)
        {
            library = library != 0 ? library : Load();
            try
            {
                runtime = Platform.OpenRuntime();
                var host = new Host
                {
                    Library = Text("CTensor.dll"),
                    Command = Text("assembly"),
                    Carrier = Text("the NuGet package CTensor"),
                    Setting = &Setting,
                    ReadRuntime = runtime != null ? &ReadRuntime : null,
                    Context = 0,
                };
                byte* problem = stackalloc byte[MessageSize];
                nint result = call(NativeLibrary.GetExport(library, name), (nint)(&host), (nint)problem);
                return result != 0 ? result : throw Explain(new(Marshal.PtrToStringUTF8((nint)problem)));
            }
            finally
            {
                runtime?.Dispose();
                Texts.ForEach(Marshal.FreeCoTaskMem);
                Texts.Clear();
            }
        }
    }

    // The shared code knows nothing of assemblies, and its last resort is a Python that the user never chose.
    private static InvalidOperationException Explain(InvalidOperationException problem) =>
        runtime != null || Platform.Folder != null || Environment.GetEnvironmentVariable("CTENSOR_PYTHON") is [_, ..]
            ? problem
            : new(
                $"no bundled runtime for {Platform.Name} was found, since CTensor.dll was not loaded from a file. "
                + "Set the property CTensorEmbedRuntime to true in the project that uses the package, or copy its "
                + $"folder `runtimes` to {AppContext.BaseDirectory}, "
                + "or set CTENSOR_PYTHON to a Python that has ctensor.",
                problem);

    private static nint Load()
    {
        nint loaded = Platform.LoadStartLibrary();
        // On Windows, Environment.Exit passes by the exit functions of C. A handler would keep a plug-in loaded.
        if (OperatingSystem.IsWindows() && !typeof(Interpreter).IsCollectible)
        {
            nint beforeExit = NativeLibrary.GetExport(loaded, "ct_before_exit");
            AppDomain.CurrentDomain.ProcessExit += (_, _) => ((delegate* unmanaged<void>)beforeExit)();
        }
        return loaded;
    }

    private static nint Text(string? text)
    {
        Texts.Add(Marshal.StringToCoTaskMemUTF8(text));
        return Texts[^1];
    }

    // getenv would miss what the program has set through Environment.
    [UnmanagedCallersOnly]
    private static nint Setting(nint name) => Text(Environment.GetEnvironmentVariable(Marshal.PtrToStringUTF8(name)!));

    [UnmanagedCallersOnly]
    private static int ReadRuntime(nint context, byte* buffer, int capacity)
    {
        try
        {
            return runtime!.Read(new Span<byte>(buffer, capacity));
        }
        catch (IOException)
        {
            return 0;
        }
    }

    /// <summary>ct_host.</summary>
    private struct Host
    {
        public nint Library;
        public nint Command;
        public nint Carrier;
        public delegate* unmanaged<nint, nint> Setting;
        public delegate* unmanaged<nint, byte*, int, int> ReadRuntime;
        public nint Context;
    }
}
