// Where members lie in `$Globals` and in cbuffers, with and without `packoffset`.
// Flags: -T cs_6_0
// Flags: -T cs_6_6 -Zpr
#include "check.hlsli"

struct Empty {};
struct Light { float3 direction; float2 cone; Empty nothing; float steps[2]; };
struct Lamp : Light { float power; float2x3 turn; };

float unused[3];
const float not_a_constant = 99;
float3 tint;
Lamp lamps[2];
float after;
row_major float2x3 by_rows;
column_major float3x1 one_column;
#pragma pack_matrix(row_major)
float3x2 by_pragma;
#pragma pack_matrix(column_major)
bool2 switches;
float4x4 bones[2];
int2 grid[2][3];

cbuffer Placed : register(b1) {
  float2 late : packoffset(c2.z);
  float early : packoffset(c0.y);
  float3 row[2] : packoffset(c4);
  static const float ignored = 5;
}

float shine(Lamp lamp, uint step) { return lamp.steps[step] * lamp.power + lamp.turn[step].z; }

[numthreads(1, 1, 1)]
void main() {
  uint one = In[1];
  putf4(float4(tint, not_a_constant));
  putf4(float4(lamps[1].direction, lamps[one].cone.y));
  putf(shine(lamps[one], one));
  putf(after);
  putf3(by_rows[one]);
  putf3(float3(one_column));
  putf4(float4(by_pragma[2], by_pragma[one]));
  put(switches.y + switches.x);
  putf4(bones[one][one + 1]);
  putf(bones[1][one][one + 2]);
  putf3(mul((float3x3)bones[0], tint));
  put(grid[one][one + 1].y);
  putf4(float4(late, early, ignored));
  putf(row[one][one]);
  Lamp copy = lamps[0];
  copy.steps[one] = 0;
  putf(shine(copy, 0));
}
