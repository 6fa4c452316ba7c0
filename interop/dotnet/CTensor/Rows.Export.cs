using System.Collections;

namespace CTensor;

public abstract partial class Rows<TSelf> : IEnumerable<Tensor>
{
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}
