// Flags: -T lib_6_3
// Expect: error
// Message: payload
struct Payload { Texture2D t; };
[shader("miss")] void Miss(inout Payload p) {}
