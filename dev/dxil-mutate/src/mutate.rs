//! Small random changes: to text by tokens, lines and bytes, and to binary data by bits and words.

use fastrand::Rng;

const NUMBERS: &str = "0 1 2 3 4 5 7 8 16 31 32 33 63 64 65 127 128 255 256 1024 4096 65535 65536 \
    1000000 2147483647 2147483648 4294967295 4294967296 9223372036854775807 18446744073709551615 \
    -1 -2147483648 0.0 -0.0 1e39 0x7FF8000000000000 0x7FF0000000000000";

/// A token may give way to another of its group.
const GROUPS: &[&str] = &[
    "+ - * / % & | ^ << >> < > == != <= >= && ||",
    "= += -= *= /= %= &= |= ^= <<= >>=",
    "bool int uint float half double int64_t uint64_t uint16_t min16float min16int bool2 int2 \
     uint2 uint3 uint4 int4 float1 float2 float3 float4 half4 double2 float2x2 float3x4 float4x4 \
     int1x1 bool2x2 void",
    "in out inout static const groupshared precise uniform row_major column_major unorm \
     nointerpolation globallycoherent export inline",
    "break continue return discard",
    "unroll loop branch flatten",
    "x y z w xy zw xyz xxxx wzyx _m00 _11_22",
    "Buffer RWBuffer StructuredBuffer RWStructuredBuffer AppendStructuredBuffer ConstantBuffer \
     Texture1D Texture2D Texture2DArray Texture2DMS Texture3D TextureCube RWTexture2D RWTexture3D \
     RasterizerOrderedTexture2D",
    "SV_Position SV_Target SV_Target1 SV_Depth SV_Coverage SV_ClipDistance SV_PrimitiveID \
     SV_InstanceID SV_IsFrontFace SV_SampleIndex SV_GroupIndex SV_DispatchThreadID TEXCOORD",
    "abs sqrt rsqrt sin exp log asin frac round sign saturate countbits firstbithigh asuint asfloat \
     f16tof32 isnan any length normalize ddx WaveActiveSum WaveReadLaneFirst \
     NonUniformResourceIndex",
    "i1 i8 i16 i32 i64 i24 i128 half float double ptr",
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor",
    "fadd fsub fmul fdiv frem",
    "trunc zext sext bitcast fptoui fptosi uitofp sitofp fpext fptrunc ptrtoint inttoptr",
    "eq ne ugt uge ult sle sgt slt",
    "undef poison zeroinitializer null true false 0",
    "internal private external global constant",
    "compute pixel vertex library mesh hull",
];

/// `donor` is another text of the same language, to take lines and words from.
pub fn text(parent: &[u8], donor: &[u8], rng: &mut Rng) -> Vec<u8> {
    let change = |text: Vec<u8>, rng: &mut Rng| {
        let donor = if rng.u8(..4) == 0 && !donor.is_empty() { donor } else { &text };
        match rng.u8(..20) {
            _ if text.is_empty() => donor.to_vec(),
            0..14 => change_token(&text, donor, rng),
            14..19 => change_run(lines(&text), &lines(donor), rng),
            _ => binary(&text, rng),
        }
    };
    let changes = [1, 1, 1, 2, 2, 4][rng.usize(..6)];
    (0..changes).fold(parent.to_vec(), |text, _| change(text, rng))
}

pub fn binary(parent: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = parent.to_vec();
    for _ in 0..rng.usize(1..4) {
        let Some(at) = rng.choice(0..bytes.len()) else { break };
        match rng.u8(..20) {
            0..10 => bytes[at] ^= 1 << rng.u8(..8),
            10..12 => bytes[at] = rng.u8(..),
            12..16 => {
                let size = bytes.len() as u32;
                let words = [0, 1, 4, 255, 1 << 16, 1 << 31, !3, !0, size, rng.u32(..size)];
                let word = words[rng.usize(..words.len())].to_le_bytes();
                bytes[at & !3..].iter_mut().zip(word).for_each(|(old, new)| *old = new);
            }
            // The longest number, in any encoding of variable width.
            16..18 => bytes[at..].iter_mut().take(rng.usize(2..12)).for_each(|byte| *byte = !0),
            18 => {
                let words: Vec<_> = bytes.chunks(4).collect();
                bytes = change_run(words.clone(), &words, rng);
            }
            _ => bytes.truncate(at),
        }
    }
    bytes
}

fn change_token(text: &[u8], donor: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (mut pieces, donors) = (tokens(text), tokens(donor));
    for _ in 0..8 {
        let at = rng.usize(..pieces.len());
        let old = pieces[at].trim_ascii_end();
        let new = match rng.u8(..16) {
            0 => return change_run(pieces, &donors, rng),
            1..8 if old.first().is_some_and(u8::is_ascii_digit) => one_of(NUMBERS, rng),
            1..10 => {
                let holds_it = |group: &&&str| group.split(' ').any(|it| it.as_bytes() == old);
                let groups: Vec<_> = GROUPS.iter().filter(holds_it).collect();
                rng.choice(groups).and_then(|group| one_of(group, rng))
            }
            _ => in_like_place(&pieces, at, &donors, rng),
        };
        let Some(new) = new.filter(|new| *new != old) else { continue };
        // A type or a name that changes in one place alone seldom compiles.
        let reach = [1, 1, 1, 1, 30, pieces.len()][rng.usize(..6)];
        let around = at.saturating_sub(reach - 1)..pieces.len().min(at + reach);
        let new = [new, &pieces[at][old.len()..]].concat();
        let same = pieces[around].iter_mut().filter(|piece| piece.trim_ascii_end() == old);
        same.for_each(|piece| *piece = &new);
        return pieces.concat();
    }
    change_run(pieces, &donors, rng)
}

fn one_of(words: &'static str, rng: &mut Rng) -> Option<&'static [u8]> {
    rng.choice(words.split_whitespace().collect::<Vec<_>>()).map(str::as_bytes)
}

/// A token that follows the same token elsewhere, and so is likely to fit the grammar.
fn in_like_place<'a>(
    pieces: &[&[u8]],
    at: usize,
    donors: &[&'a [u8]],
    rng: &mut Rng,
) -> Option<&'a [u8]> {
    let before = pieces[at.checked_sub(1)?];
    let fits = |pair: &&[&[u8]]| pair[0] == before && is_word(pair[1][0]) && is_word(pieces[at][0]);
    let pairs: Vec<_> = donors.windows(2).filter(fits).collect();
    rng.choice(pairs).map(|pair| pair[1].trim_ascii_end())
}

/// Deletes, repeats, moves or inserts a few pieces.
fn change_run<'a>(mut pieces: Vec<&'a [u8]>, donors: &[&'a [u8]], rng: &mut Rng) -> Vec<u8> {
    let mut run = |count: usize| {
        let from = rng.usize(..count);
        from..count.min(from + [1, 1, 1, 2, 3, 8][rng.usize(..6)])
    };
    let (own, given) = (run(pieces.len()), donors[run(donors.len())].to_vec());
    let (place, inserted) = match rng.u8(..16) {
        0..5 => (own, Vec::new()),
        5..7 => (own.clone(), pieces[own].repeat(2)),
        7 => (own.clone(), pieces[own].repeat(rng.usize(..300))),
        8..11 => {
            let moved: Vec<_> = pieces.drain(own.clone()).collect();
            let to = (own.start + rng.usize(..12)).saturating_sub(6).min(pieces.len());
            (to..to, moved)
        }
        11..15 => (own.start..own.start, given),
        _ => (own, given),
    };
    pieces.splice(place, inserted);
    pieces.concat()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Words, operators and single other bytes, each with the space after it.
fn tokens(text: &[u8]) -> Vec<&[u8]> {
    let is_operator = |byte| b"<>=!&|+-*/^".contains(&byte);
    let joins = |&a: &u8, &b: &u8| {
        b.is_ascii_whitespace() || is_word(a) && is_word(b) || is_operator(a) && is_operator(b)
    };
    text.chunk_by(joins).collect()
}

/// With the sigils of IR.
fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_%@!#".contains(&byte)
}
