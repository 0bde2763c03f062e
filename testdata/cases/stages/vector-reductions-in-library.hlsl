// Flags: -T lib_6_9
// Expect: valid
// The runtime data must describe these ops as the validator does.
export float weigh(vector<float, 8> a, vector<float, 8> b) { return all(a > b) ? dot(a, b) : any(a); }
