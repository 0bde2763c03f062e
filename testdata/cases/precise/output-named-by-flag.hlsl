// Flags: -T vs_6_0 -precise-output sv_position
// Expect: valid
// Listing matches: = fmul float
// Listing matches: = fadd fast float
// `-precise-output` reaches that output alone.
float4 main(float4 a : A, float4 b : B, out float sum : SUM) : SV_Position {
  sum = a.x + b.x;
  return a * b;
}
