// Flags: -T cs_6_0
// In: 2
// Out: 5 104 105 10 33 0 10 3
// How shaders print: a template learns a literal's length, and a loop reads its characters.
ByteAddressBuffer In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

template <typename T, uint N> uint length_of(T text[N]) { return N; }
template <typename T> uint length_through(T text) { return length_of(text); }
template <typename T> uint code(T c)
{
    if (c == 'h') return 104;
    if (c == 'i') return 105;
    if (c == '\n') return 10;
    if (c == '!') return 33;
    return 0;
}

#define TEXT "hi\n" "!"

[numthreads(1, 1, 1)]
void main()
{
    Out[0] = length_of(TEXT);
    for (uint i = 0; i < length_of(TEXT); i++)
        Out[1 + i] = code(TEXT[i]);
    Out[6] = code(TEXT[In.Load(0)]);
    Out[7] = length_through("ab");
}
