// Flags: -T vs_6_1
// Expect: valid
// Listing has: [i32 4, i32 4, i32 7,
// The view decides a loop's trips, a store to an array, and an inner branch, but not the last output.
cbuffer C { uint count; float table[8]; };
float4 main(float4 p : P, uint view : SV_ViewID) : SV_Position {
  float4 o = p;
  [loop] for (uint i = 0; i < view; i++) o.x *= table[i];
  float local[4] = { p.y, 1, 2, 3 };
  [branch] if (view == 1) local[count] = 7;
  o.y = local[count / 2];
  [branch] if (view == 2) { [branch] if (count > 3) o.z = sin(o.z); }
  [branch] if (count > 5) o.w = cos(o.w);
  return o;
}
