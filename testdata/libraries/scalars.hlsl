// Overloads and namespaces, with no resources.
export float blend(float a, float b, float t) { return lerp(a, b, t); }
export int blend(int a, int b) { return (a + b) >> 1; }
namespace colour {
export float3 linear_light(float3 c) { return pow(c, 2.2); }
}
static float unused(float x) { return x; }
