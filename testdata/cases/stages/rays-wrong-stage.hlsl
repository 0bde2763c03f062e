// Flags: -T lib_6_3
// Expect: error
// Message: IgnoreHit
struct Payload { float x; };
[shader("miss")] void Miss(inout Payload p) { IgnoreHit(); }
