// floor(n / divisor) for a positive divisor. The complement makes a negative n round down too.
int quotient(int n, int divisor) { return int(uint(n ^ n >> 31) / uint(divisor)) ^ n >> 31; }

// floor((scale * i + offset) / divisor), where the product may overflow. What a float's guess leaves over is
// small, so arithmetic that wraps gets it right.
int long_quotient(int scale, int i, int offset, int divisor)
{
    int guess = int(clamp((float(scale) * float(i) + float(offset)) / float(divisor), -2e9, 2e9));
    return guess + quotient(scale * i + offset - guess * divisor, divisor);
}
