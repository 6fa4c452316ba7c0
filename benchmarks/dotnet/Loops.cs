using System.Runtime.CompilerServices;

/// <summary>The peers: each is written for one type and shape, and checks nothing that it need not.</summary>
internal static unsafe class Loops
{
    private const MethodImplOptions Hot = MethodImplOptions.AggressiveOptimization;

    [MethodImpl(Hot)]
    public static void Write(float[][] rows, float* target)
    {
        foreach (float[] row in rows)
        {
            row.CopyTo(new Span<float>(target, row.Length));
            target += row.Length;
        }
    }

    [MethodImpl(Hot)]
    public static void Write(float[][][][] images, float* target)
    {
        foreach (float[][][] image in images)
        {
            foreach (float[][] line in image)
            {
                foreach (float[] pixel in line)
                {
                    (target[2], target[1], target[0]) = (pixel[2], pixel[1], pixel[0]);
                    target += 3;
                }
            }
        }
    }

    [MethodImpl(Hot)]
    public static void Write(double[][] rows, float* target)
    {
        foreach (double[] row in rows)
        {
            foreach (double value in row)
            {
                *target++ = (float)value;
            }
        }
    }

    [MethodImpl(Hot)]
    public static void Write(List<List<float>> rows, float* target)
    {
        foreach (List<float> row in rows)
        {
            CollectionsMarshal.AsSpan(row).CopyTo(new Span<float>(target, row.Count));
            target += row.Count;
        }
    }

    [MethodImpl(Hot)]
    public static void Write(object[][] rows, float* target)
    {
        foreach (object[] row in rows)
        {
            foreach (object value in row)
            {
                *target++ = (float)value;
            }
        }
    }

    [MethodImpl(Hot)]
    public static void Pad(float[][] rows, float* target)
    {
        int width = 0;
        foreach (float[] row in rows)
        {
            width = Math.Max(width, row.Length);
        }
        foreach (float[] row in rows)
        {
            var line = new Span<float>(target, width);
            row.CopyTo(line);
            line[row.Length..].Clear();
            target += width;
        }
    }

    /// <summary><paramref name="check"/> gets the addresses of the ids and of the mask, and their length.</summary>
    [MethodImpl(Hot)]
    public static void PadAndMask(long[][] rows, Action<nint, nint, int>? check)
    {
        int width = 0;
        foreach (long[] row in rows)
        {
            width = Math.Max(width, row.Length);
        }
        int count = rows.Length * width;
        long* ids = (long*)NativeMemory.Alloc((nuint)count, sizeof(long));
        bool* mask = (bool*)NativeMemory.Alloc((nuint)count);
        for (int i = 0; i < rows.Length; i++)
        {
            long[] row = rows[i];
            var line = new Span<long>(ids + (i * width), width);
            var flags = new Span<bool>(mask + (i * width), width);
            row.CopyTo(line);
            line[row.Length..].Clear();
            flags[..row.Length].Fill(true);
            flags[row.Length..].Clear();
        }
        check?.Invoke((nint)ids, (nint)mask, count);
        NativeMemory.Free(ids);
        NativeMemory.Free(mask);
    }

    [MethodImpl(Hot)]
    public static float[][] ReadRows(float* source, int count, int width)
    {
        float[][] rows = new float[count][];
        for (int i = 0; i < rows.Length; i++, source += width)
        {
            rows[i] = new ReadOnlySpan<float>(source, width).ToArray();
        }
        return rows;
    }

    [MethodImpl(Hot)]
    public static float[][][][] ReadImages(float* source, int count, int side)
    {
        float[][][][] images = new float[count][][][];
        for (int i = 0; i < images.Length; i++)
        {
            float[][][] image = images[i] = new float[side][][];
            for (int y = 0; y < image.Length; y++)
            {
                float[][] line = image[y] = new float[side][];
                for (int x = 0; x < line.Length; x++, source += 3)
                {
                    line[x] = [source[0], source[1], source[2]];
                }
            }
        }
        return images;
    }
}
