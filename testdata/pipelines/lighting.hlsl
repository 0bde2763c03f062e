// Coloured point lights, summed in a loop.
// Stages: vs ps
#include "scene.hlsli"

struct Lamp {
  float3 position;
  float3 colour;
};

static const Lamp Lamps[3] = {{-2, 1, -2, 1, 0.3, 0.2}, {2, 1, -1.5, 0.2, 0.5, 1}, {0, -2, -2, 0.3, 0.9, 0.3}};

Surface vs(Vertex v) { return Place(v); }

float4 ps(Surface s) : SV_Target {
  float3 n = normalize(s.normal), view = normalize(float3(0, 0, -4) - s.position), sum = 0.04;
  for (int i = 0; i < 3; ++i) {
    float3 to = Lamps[i].position - s.position;
    float3 l = normalize(to);
    float shine = pow(saturate(dot(reflect(-l, n), view)), 24);
    sum += (Lamps[i].colour * saturate(dot(n, l)) + shine) * 5 / (1 + dot(to, to));
  }
  return float4(sum, 1);
}
