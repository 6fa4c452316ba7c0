using System.Runtime.Loader;
using CTensor;

public static class Program
{
    public static void Main(string[] args)
    {
        switch (args)
        {
            case ["--unpack"]:
                BundledRuntime.Unpack();
                break;
            case ["--two-contexts"]:
                RunInTwoContexts();
                break;
            case ["--plug-in", string folder]:
                RunFromStreams(folder);
                break;
            case ["--twice"]:
                MainJob(null);
                Console.ReadLine();
                MainJob(null);
                break;
            default:
                MainJob(args.FirstOrDefault());
                break;
        }
    }

    /// <summary>The main job, by way of NumPy and, given a folder, of both kinds of file.</summary>
    public static void MainJob(string folder)
    {
        Tensor values = Batch.From(new[] { new[] { 1, 2 }, new[] { 3, 4, 5 } }).Values.Flatten();
        values = values[Tensor.Randperm(6).Sort().Values];
        if (folder != null)
        {
            string one = Path.Combine(folder, "one.npy"), all = Path.Combine(folder, "all.safetensors");
            values.Save(one);
            Tensor.Save(new Dictionary<string, Tensor> { ["values"] = Tensor.Load(one) }, all);
            values = Tensor.LoadAll(all)["values"];
        }
        Console.WriteLine(string.Join(",", values.ToArray<int[]>()));
    }

    /// <summary>As a host does that must not lock its plug-ins' files.</summary>
    private static void RunFromStreams(string folder)
    {
        var context = new AssemblyLoadContext(null);
        context.LoadFromStream(File.OpenRead(Path.Combine(folder, "CTensor.dll")));
        Type program = context.LoadFromStream(File.OpenRead(Path.Combine(folder, "App.dll"))).GetType("Program");
        program.GetMethod("MainJob").Invoke(null, [null]);
    }

    private static void RunInTwoContexts()
    {
        using var together = new Barrier(2);
        Thread[] threads = [new(RunInOwnContext), new(RunInOwnContext)];
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());

        void RunInOwnContext()
        {
            var context = new AssemblyLoadContext(null);
            context.LoadFromAssemblyPath(Path.Combine(AppContext.BaseDirectory, "CTensor.dll"));
            Type program = context.LoadFromAssemblyPath(typeof(Program).Assembly.Location).GetType("Program");
            together.SignalAndWait();
            program.GetMethod("MainJob").Invoke(null, [null]);
        }
    }
}
