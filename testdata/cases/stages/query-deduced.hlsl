// Flags: -T lib_6_8
// Expect: valid
// A template's arguments are deduced from queries, records and node outputs.
RaytracingAccelerationStructure Scene;
RWStructuredBuffer<float> Out;
struct Record { uint x; };

template <typename Query> Query TraceRay(RayDesc ray) {
  Query query;
  query.TraceRayInline(Scene, RAY_FLAG_NONE, 0xff, ray);
  query.Proceed();
  return query;
}

template <RAY_FLAG Flags> float distance_of(in RayQuery<Flags> query) {
  return query.CommittedRayT() + Flags;
}

template <typename T> void send(NodeOutput<T> output, T value) {
  ThreadNodeOutputRecords<T> records = output.GetThreadNodeOutputRecords(1);
  records.Get() = value;
  records.OutputComplete();
}

template <typename T> T first(ThreadNodeInputRecord<T> input) { return input.Get(); }

[Shader("node")] [NodeLaunch("thread")]
void Node(ThreadNodeInputRecord<Record> input, [MaxRecords(1)] NodeOutput<Record> next) {
  RayDesc ray = { 0, 0, 0, 0, 0, 0, 1, 9 };
  Out[0] = distance_of(TraceRay<RayQuery<RAY_FLAG_NONE> >(ray));
  Out[1] = distance_of(TraceRay<RayQuery<RAY_FLAG_FORCE_OPAQUE | 4> >(ray));
  send(next, first(input));
}
