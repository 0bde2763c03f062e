// Flags: -T vs_6_1
// Expect: valid
// Listing has: [i32 36, i32 36, i32 15, i32 0,
// Only SV_Position depends on the view. The skinning loop does not.
cbuffer C { float4x4 left, right; float4x4 bones[64]; uint count; };
struct O { float4 pos : SV_Position; float4 a[8] : A; };
O main(float4 p : P, float4 n[8] : N, uint view : SV_ViewID) {
  O o = (O)0;
  for (uint i = 0; i < count; i++)
    [unroll] for (int k = 0; k < 8; k++) o.a[k] += mul(bones[i], n[k]);
  [branch] if (view == 0) o.pos = mul(left, p); else o.pos = mul(right, p);
  return o;
}
