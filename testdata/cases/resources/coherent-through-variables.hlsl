// Flags: -T cs_6_6
// Expect: valid
// Listing lacks: { i32 4106, i32 260 }
// DXC: it forgets what a result says, unless a variable takes it
// A heap entry is coherent wherever a field, an array, a result or a static that holds it says so.
struct Holder { globallycoherent RWBuffer<int> flags; };
static globallycoherent RWBuffer<int> kept = ResourceDescriptorHeap[1];

globallycoherent RWBuffer<int> fetch(uint index) { return ResourceDescriptorHeap[index]; }

[numthreads(1, 1, 1)]
void main() {
  Holder holder;
  holder.flags = ResourceDescriptorHeap[2];
  holder.flags[0] = 1;
  globallycoherent RWBuffer<int> two[2] = {ResourceDescriptorHeap[3], ResourceDescriptorHeap[4]};
  two[1][0] = 2;
  kept[0] = 3;
  fetch(5)[0] = 4;
}
