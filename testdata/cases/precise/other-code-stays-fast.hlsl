// Flags: -T vs_6_0
// Expect: valid
// Listing has: fcmp fast ogt
// Listing has: fmul fast
// Listing has: fcmp olt
// Listing has: fadd float
// A `precise` output reaches the branch that chooses it, and not an earlier one that it doesn't depend on.
struct Vertex { precise float4 position : SV_Position; float fog : FOG; };

Vertex main(float4 position : POSITION) {
  Vertex vertex = {position, 0};
  [branch] if (position.w > 2)
    vertex.fog = position.z * 3;
  [branch] if (position.x + position.y < 1)
    vertex.position.z = 0;
  return vertex;
}
