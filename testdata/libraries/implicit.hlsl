// Resources without registers stay so, for the linker to place.
RWStructuredBuffer<float> Free;
Buffer<float> Spaced : register(space3);
Buffer<float> Fixed : register(t0);
float scale;
export void gather(uint i) { Free[i] = (Spaced[i] + Fixed[i]) * scale; }
