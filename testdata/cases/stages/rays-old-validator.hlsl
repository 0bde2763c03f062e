// Flags: -T lib_6_3 -validator-version 1.6 -WX
// Expect: valid
// Validators 1.5 to 1.7 mark every function if a subobject is of tier 1.1.
RaytracingPipelineConfig1 Pipeline = { 1, RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES };

[shader("raygeneration")] void Camera() {}
