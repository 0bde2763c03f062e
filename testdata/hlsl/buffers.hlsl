// Where members lie in structured and byte-address buffers, and which of them a store touches.
// Flags: -T cs_6_0
// Flags: -T cs_6_6 -Zpr
// Flags: -T cs_6_6 -enable-16bit-types
#include "check.hlsli"

struct Inner { half small; uint64_t wide; bool flag; };
struct Record {
  float3 position;
  Inner inner[2];
  float2x3 turn;
  row_major int2x2 by_rows;
  min16float2 rough;
  half3 tail;
};

StructuredBuffer<Record> Records : register(t1);
ByteAddressBuffer Bytes : register(t2);
RWStructuredBuffer<Record> Copies : register(u1);

[numthreads(1, 1, 1)]
void main() {
  uint one = In[1];
  Record record = Records[one];
  putf3(record.position);
  put64(record.inner[one].wide);
  put(Records[0].inner[one].flag);
  putf3(Records[1].turn[one]);
  put(Records[one].by_rows[one][0]);
  putf(Records[0].position[one]);
  put(sizeof(Inner));

  put64(Bytes.Load<Inner>(8).wide);
  putf3(Bytes.Load<float2x3>(16)[1]);

  record.rough = 2;
  record.inner[0].flag = record.inner[1].flag = true;
  record.tail = half3(1, 2, 3);
  record.inner[0].small = record.inner[1].small = 4;
  Copies[0] = record;
  Copies[1].position.zx = float2(7, 8);
  Copies[1].turn[one] = float3(1, 2, 3);
  Copies[1].by_rows._m10 += 5;
  Copies[2].inner[one].flag = 7;
  Copies[2].position[one]++;
  InterlockedAdd(Copies[2].by_rows[0].y, 3);
}
