// `-rootsig-define` reads its macro after preprocessing, beats the attribute, and may be undefined.
// Flags: -T cs_6_0
// Flags: -T cs_6_0 -rootsig-define LATE
// Flags: -T cs_6_6 -rootsig-define LATE
// Flags: -T cs_6_0 -rootsig-define UNDEFINED
// Flags: -T cs_6_6 -rootsig-define UNDEFINED
#define LATE "UAV(u0), CBV(b1)"
RWByteAddressBuffer Out : register(u0);

[RootSignature("RootFlags(0), UAV(u0),")]
[numthreads(1, 1, 1)]
void main() { Out.Store(0, 1); }

#undef LATE
#define LATE "DescriptorTable(UAV(u0)), " \
             "RootConstants(num32BitConstants = 4, b2), "
