// Flags: -T cs_6_0
// In: 0 1 2 5
// Out: 2249962481 25 2140877087 0
// Large callees stay calls until the entry inlines them, from inside loops and branches.
ByteAddressBuffer input : register(t0);
RWByteAddressBuffer output : register(u0);

#define X4(it) it it it it
uint mix(uint x) {
    X4(X4(X4(X4(x = (x ^ x >> 3) * 5 + 1;))))
    return x;
}

uint inner(uint x) {
    if (x == 1) return 7;
    return mix(x);
}

uint middle(uint x) {
    uint sum = 0;
    for (uint i = 0; i < x; i++) {
        sum += inner(i);
        if (i == 2) return sum;
    }
    return sum + 1;
}

uint outer(uint x) {
    if (x != 0) return middle(x) ^ middle(x + 1);
    return mix(x + 9);
}

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    output.Store(4 * id, outer(input.Load(4 * id)));
}
