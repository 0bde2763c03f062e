// Flags: -T cs_6_9
// Expect: valid
// Listing has: dx.op.tertiary.v6f64
// The validator sets no flag for doubles in a vector, and wants none set.
RWStructuredBuffer<vector<double, 6> > Out;
RWStructuredBuffer<uint> Status;

[numthreads(1, 1, 1)]
void main() {
  uint status;
  Out[0] = fma(Out.Load(1, status), Out[2], Out[3]) / Out[4];
  Status[0] = CheckAccessFullyMapped(status);
}
