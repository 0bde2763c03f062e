// Resources without registers stay so, for the linker to place.
RWStructuredBuffer<float> Free;
Buffer<float> Spaced : register(space3);
Buffer<float> Fixed : register(t0);
Buffer<float> Row[3];
float scale;
export void gather(uint i) { Free[i] = (Spaced[i] + Fixed[i] + Row[i][0]) * scale; }
