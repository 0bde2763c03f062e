uint first() { uint2 both = uint3(1, 2, 3); return both.x; }
