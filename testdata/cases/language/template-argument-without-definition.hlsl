// Flags: -T cs_6_0
// Out: 7 4 3 1
// A struct that is only a template's argument needs no definition.
RWStructuredBuffer<uint> Out : register(u0);

struct TextureTag;
template <typename Tag> struct Handle { uint index; };

template <bool Is, typename T, typename U> struct Choose { using type = T; };
template <typename T, typename U> struct Choose<false, T, U> { using type = U; };
template <typename T> struct Element { typename T::element value; };

struct Zero { static const uint value = 0; };
template <uint N> struct Count
{
    static const uint value = 1 + Choose<N == 1, Zero, Count<N - 1> >::type::value;
};

template <typename T> struct IsTexture { static const uint value = 0; };
template <> struct IsTexture<Handle<TextureTag> > { static const uint value = 1; };
template <typename Tag> uint index_of(Handle<Tag> handle) { return handle.index; }

[numthreads(1, 1, 1)]
void main()
{
    Handle<TextureTag> handle = { 7 };
    Out[0] = index_of(handle);
    Out[1] = sizeof(Choose<true, uint, Element<uint> >::type);
    Out[2] = Count<3>::value;
    Out[3] = IsTexture<Handle<TextureTag> >::value;
}
