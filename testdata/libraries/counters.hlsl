// A counter that only one of the buffer's users touches.
RWStructuredBuffer<uint> Queue : register(u0);
AppendStructuredBuffer<float2> Points : register(u1);
export uint push(uint v) {
  uint at = Queue.IncrementCounter();
  Queue[at] = v;
  return at;
}
export uint peek() { return Queue[0]; }
export void plot(float2 p) { Points.Append(p); }
