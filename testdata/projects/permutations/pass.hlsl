// A lighting pass. The benchmark copies it ten times, each with its own PASS.
#include "common.hlsli"

RWTexture2D<float4> Target : register(u0);

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
  Surface surface = loadSurface(pixel);
  float3 view = normalize(Eye - surface.position);
  float3 color = 0;
  [loop] for (uint index = 0; index < min(LIGHTS, MAX_LIGHTS); ++index) {
    Light light = Lights[index + PASS * MAX_LIGHTS];
    float span = distance(light.position, surface.position);
    float3 toLight = (light.position - surface.position) / span;
    float strength = light.intensity * attenuation(light, toLight, span);
    if (strength > 0) {
      strength *= shadow(light, index, surface.position, random(pixel, index) * 2 * PI);
      color += light.color * strength * reflectance(surface, view, toLight);
    }
  }
#if AMBIENT
  color += ambient(surface, view);
#endif
#if FOG
  color = fog(color, surface.position);
#endif
  color = toGamma(tonemap(color));
#if PASS == 0
  color = grain(color, pixel);
#endif
  Target[pixel] = float4(color, 1);
}
