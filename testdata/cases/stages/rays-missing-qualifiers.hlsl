// Flags: -T lib_6_7
// Expect: error
// Message: needs access qualifiers
struct [raypayload] Payload { float x; };
[shader("miss")] void Miss(inout Payload p) {}
