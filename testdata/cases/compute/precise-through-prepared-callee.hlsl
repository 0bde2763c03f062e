// Flags: -T cs_6_0
// In: 0x3f800000
// Out: 0
// A callee is simplified before any caller can make its result precise.
ByteAddressBuffer input : register(t0);
RWByteAddressBuffer output : register(u0);

float add(float x, float y) { return x + y; }
float roundOff(float x) { return add(add(x, 1e8), -1e8); }

[numthreads(1, 1, 1)]
void main() {
    precise float rounded = roundOff(asfloat(input.Load(0)));
    output.Store(0, asuint(rounded));
}
