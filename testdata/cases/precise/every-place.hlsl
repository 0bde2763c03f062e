// Flags: -T cs_6_6
// In: 0x4b800000 0x3f800000 0 1 2 3
// Out: 10 10 10 10 10 10 10 10 10 10 10 10 10 10 10 10 10 10 10 10 10 10
// DXC: it loses the word on statics, results and parameters that are not floats.
// `precise` holds wherever it can stand. 2^24 + 1 rounds to 2^24, so each `LOST` is 0 unless the sum is rearranged.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

// Each use has operands of its own, so that none is precise by another's doing.
#define LOST(n) ((BIG(n) + asfloat(In[1])) - BIG(n))
#define BIG(n) asfloat(In[In[2] * (n + 1)])

struct Marked { precise int whole; float other; };
struct Several { precise uint numbers[2]; };
struct Plain {
  uint numbers[2];
  void fill() { numbers[0] = numbers[1] = LOST(12); }
};
static precise uint kept;
static precise int keptArray[2];
groupshared precise uint tally;
groupshared float passed[2];

precise uint result() { return LOST(2); }
uint parameter(precise uint x) { return x; }
void output(out precise int x) { x = LOST(4); }
void fill(out uint x[2]) { x[0] = x[1] = LOST(8); }
uint pick(precise uint x[2]) { return x[In[3]]; }
uint second(Several several) { return several.numbers[In[3]]; }
float computed() { return LOST(10); }
void plain(out float x) { x = LOST(11); }
precise bool prototyped();
bool prototyped() { return LOST(15) != 0; }

[numthreads(1, 1, 1)]
void main() {
  precise bool differs = LOST(0) != 0;
  Out[0] = differs + 10;
  kept = LOST(1);
  Out[1] = kept + 10;
  Out[2] = result() + 10;
  Out[3] = parameter(LOST(3)) + 10;
  int given;
  output(given);
  Out[4] = given + 10;
  Marked marked = {LOST(5), 0};
  Out[5] = marked.whole + 10;
  keptArray[In[3]] = LOST(6);
  Out[6] = keptArray[In[3]] + 10;
  precise uint2 pair = 0;
  pair.y += LOST(7);
  Out[7] = pair.y + 10;
  precise uint filled[2];
  fill(filled);
  Out[8] = filled[In[3]] + 10;
  uint both[2] = {0, LOST(9)};
  Out[9] = pick(both) + 10;
  precise uint64_t wide = computed();
  Out[10] = uint(wide) + 10;
  precise float received;
  plain(received);
  Out[11] = received + 10;
  precise Plain object;
  object.fill();
  Out[12] = object.numbers[In[3]] + 10;
  passed[In[3]] = LOST(13);
  GroupMemoryBarrierWithGroupSync();
  precise uint loaded = passed[1];
  Out[13] = loaded + 10;
  precise uint indexed = In[2 + uint(LOST(14))];
  Out[14] = indexed + 10;
  Out[15] = prototyped() + 10;
  tally = 0;
  InterlockedAdd(tally, uint(LOST(16)));
  Out[16] = tally + 10;
  precise uint bits = asuint(LOST(17));
  Out[17] = bits + 10;
  precise int signum = sign(LOST(18));
  Out[18] = signum + 10;
  precise uint2x2 grid = LOST(19);
  Out[19] = grid._m10 + 10;
  Out[20] = second((Several)LOST(20)) + 10;
  Several several;
  several = (Several)LOST(21);
  Out[21] = several.numbers[In[3]] + 10;
}
