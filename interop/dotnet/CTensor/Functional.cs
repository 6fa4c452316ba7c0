namespace CTensor;

/// <summary>The operations of <c>torch.nn.functional</c> that ctensor has.</summary>
public static partial class Functional;

/// <summary>The operations of <c>torch.linalg</c> that ctensor has.</summary>
public static partial class Linalg;
