// Flags: -T cs_6_9
// Fault: sin(a) => cos(a)
// Fault: dot(a, b) => dot(a, a)
// Fault: any(a > b) => all(a > b)
// Fault: a[id % 9] => a[id % 8]
// Fault: WaveActiveMax => WaveActiveMin
typedef vector<float, 9> Nine;
ByteAddressBuffer source;
RWStructuredBuffer<Nine> result;

[numthreads(16, 1, 1)]
void main(uint id : SV_GroupIndex) {
  Nine a = source.Load<Nine>(72 * id), b = source.Load<Nine>(72 * id + 36);
  result[id] = sin(a) * dot(a, b) + any(a > b) + a[id % 9] + WaveActiveMax(b);
}
