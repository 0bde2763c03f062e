// Every kind of buffer that has members, and every kind of member.

struct Light {
    float3 direction;
    uint kind;
    row_major float2x3 basis;
};

struct Particle {
    float2 position;
    double mass;
    Light light;
    bool alive[3];
};

float exposure;

cbuffer Frame : register(b1) {
    float time;
    Light lights[2];
    float4x4 projection;
    column_major float3x2 bones[2][3];
    float1x3 thin;
    bool is_night;
    min16float fog;
    int2 unused;
};

ConstantBuffer<Light> suns[2] : register(b2);
StructuredBuffer<Particle> particles;
RWStructuredBuffer<float3> trail : register(u1);

float4 main(uint i : INDEX) : SV_Target {
    trail[i] = lights[1].direction * suns[i].kind * particles[i].light.basis[1];
    return projection[0] * time * exposure * fog * is_night;
}
