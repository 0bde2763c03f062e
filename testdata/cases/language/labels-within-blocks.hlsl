// Flags: -T cs_6_6
// In: 0 1 2 3 4
// Out: 111 110 100 1000 1100
// A label can stand in a block, or in an arm of an `if`.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

uint run(uint way) {
  uint sum = 0;
  switch (way) {
    case 0: sum += 1;
    { case 1: sum += 10; }
    if (way < 3) {
      case 2: sum += 100;
      break;
    } else {
      default: sum += 100;
      case 3: sum += 1000;
    }
  }
  return sum;
}

[numthreads(5, 1, 1)]
void main(uint id : SV_GroupIndex) { Out[id] = run(In[id]); }
