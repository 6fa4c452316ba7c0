global using System;
global using System.Collections.Generic;
global using System.Linq;
global using System.Threading;
global using System.Threading.Tasks;
global using CTensor;
global using static Check;
using System.Reflection;
using System.Text.Json;

/// <summary>
/// Without arguments, runs each public method of each class named *Tests, and prints a line of JSON for it.
/// With a name, runs that method of <see cref="Scenarios"/>, which needs a process of its own.
/// </summary>
internal static class Program
{
    private const BindingFlags Cases = BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly;

    private static int Main(string[] args)
    {
        if (args is [string scenario, .. string[] rest])
        {
            object?[] arguments = [.. rest.Select(text => (object)int.Parse(text))];
            return (int)typeof(Scenarios).GetMethod(scenario)!
                .Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments, null)!;
        }
        int status = 0;
        foreach (Type suite in typeof(Program).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests")))
        {
            foreach (MethodInfo test in suite.GetMethods(Cases))
            {
                string? failure = Failure(test);
                status = failure == null ? status : 1;
                Console.WriteLine(JsonSerializer.Serialize(new[] { $"{suite.Name}.{test.Name}", failure }));
            }
        }
        return status;
    }

    /// <summary>Every case also proves that its scope leaves nothing behind, on its error paths too.</summary>
    private static string? Failure(MethodInfo test)
    {
        try
        {
            CollectGarbage();
            (long count, long bytes) = (Tensor.LiveCount, Tensor.LiveBytes);
            using (Scope.Open())
            {
                (test.Invoke(null, BindingFlags.DoNotWrapExceptions, null, null, null) as Task)
                    ?.GetAwaiter().GetResult();
            }
            CollectGarbage();
            Equal((count, bytes), (Tensor.LiveCount, Tensor.LiveBytes));
            return null;
        }
        catch (Exception error)
        {
            return error.ToString();
        }
    }
}
