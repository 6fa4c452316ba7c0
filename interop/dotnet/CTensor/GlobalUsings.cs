global using System;
global using System.Collections.Generic;
global using System.ComponentModel;
global using System.Diagnostics;
global using System.Diagnostics.CodeAnalysis;
global using System.Linq;
global using System.Runtime.CompilerServices;
global using System.Runtime.InteropServices;
global using System.Threading;

[assembly: System.Reflection.AssemblyMetadata("IsTrimmable", "True")]
[module: SkipLocalsInit]
