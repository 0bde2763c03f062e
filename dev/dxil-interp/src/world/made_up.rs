//! Inputs that make no sense, but are the same for every program that reads them.
//!
//! No word is both a fair integer and a fair float, so each is made for the first read of it, and
//! kept. The control runs first.

use dxil_ir::Constant;
use rustc_hash::FxHashMap;

use super::{Hint, World};
use crate::number::{Scalar, fraction, mix};
use crate::space::{Location, Spaces};

pub struct MadeUp<'a> {
    recipe: &'a Recipe,
    dictionary: &'a Dictionary,
    words: FxHashMap<Location, u32>,
}

/// A seed for the whole world, and more that each make a part of it anew.
#[derive(Clone)]
pub struct Recipe {
    seed: u64,
    changes: Vec<u64>,
}

/// The constants that a program compares with.
#[derive(Clone, Default)]
pub struct Dictionary {
    pub integers: Vec<u32>,
    floats: Vec<f64>,
}

impl Recipe {
    pub fn new(seed: u64) -> Recipe {
        Recipe { seed, changes: Vec::new() }
    }

    pub fn changed(&self, seed: u64) -> Recipe {
        Recipe { seed: self.seed, changes: [&self.changes[..], &[seed]].concat() }
    }

    fn seed_for(&self, Location { space, offset, .. }: Location) -> u64 {
        let is_changed = |&&seed: &&u64| {
            mix([seed, space.0]).is_multiple_of(16)
                || mix([seed, space.0, offset.into()]).is_multiple_of(4 << (seed % 3))
        };
        *self.changes.iter().rfind(is_changed).unwrap_or(&self.seed)
    }
}

impl Dictionary {
    pub fn add(&mut self, constant: &Constant) {
        self.integers.extend(constant.as_signed().map(|value| value as u32));
        self.floats.extend(constant.as_float().filter(|value| value.abs() < 6e4));
    }
}

impl<'a> MadeUp<'a> {
    pub fn new(recipe: &'a Recipe, dictionary: &'a Dictionary) -> MadeUp<'a> {
        MadeUp { recipe, dictionary, words: FxHashMap::default() }
    }

    /// A seed has a style that most fields follow, so that a run of like conditions can all hold.
    /// A field may be the same in every element, nearly the same, or unrelated.
    fn make(&self, location: Location, hint: Hint) -> u32 {
        let seed = self.recipe.seed_for(location);
        let field = mix([seed, location.space.0, location.offset.into()]);
        let style = if field.is_multiple_of(4) { mix([field]) } else { mix([seed]) };
        let [x, y, z] = location.element.map(u64::from);
        let own = mix([field, x, y, z]);
        let (draw, jitter) = match style >> 32 & 7 {
            0 | 1 => (mix([field, 1]), 1.0),
            2 | 3 if matches!(hint, Hint::Float | Hint::Halves) => {
                (mix([field, 1]), 1.0 + fraction(own) / 64.0)
            }
            _ => (own, 1.0),
        };
        let float = |ty: Scalar, draw| ty.encode(self.float(style, draw) * jitter);
        match hint {
            Hint::Tested(value) if (draw >> 16).is_multiple_of(3) => value,
            Hint::Unused | Hint::Count | Hint::Tested(_) => self.count(style, draw),
            Hint::Shorts => self.count(style, draw) & 0xffff | self.count(style, mix([draw])) << 16,
            Hint::Upper if style >> 8 & 3 == 0 => draw as u32,
            Hint::Upper => 0,
            Hint::Bits => match style >> 8 & 7 {
                0 | 1 => self.count(style, draw),
                2 => draw as u32 & 0x0303_0303,
                3 => (draw & draw >> 32) as u32,
                4 => (draw | draw >> 32) as u32,
                _ => draw as u32,
            },
            Hint::Halves => {
                (float(Scalar::Half, draw) | float(Scalar::Half, mix([draw])) << 16) as u32
            }
            Hint::Float => float(Scalar::Float, draw) as u32,
            Hint::Double => (float(Scalar::Double, draw) >> 32) as u32,
            Hint::Size => 1 + draw as u32 % [8, 64, 64, 512][style as usize >> 8 & 3],
            Hint::Choice => draw as u32,
        }
    }

    fn count(&self, style: u64, draw: u64) -> u32 {
        let (known, rest) = (&self.dictionary.integers, (draw >> 32) as u32);
        match (draw % 8, style >> 16 & 7) {
            (0, _) | (1..4, 0) if !known.is_empty() => {
                known[rest as usize % known.len()].wrapping_add(u32::from(draw & 0x300 == 0))
            }
            (_, size) => rest % [4, 2, 3, 4, 8, 16, 64, 256][size as usize],
        }
    }

    fn float(&self, style: u64, draw: u64) -> f64 {
        let (known, unit) = (&self.dictionary.floats, fraction(draw));
        match (draw % 64, style >> 24 & 7) {
            (0..2, _) | (0..16, 0) => 0.0,
            (2..4, _) | (16..24, 0) => 1.0,
            (4..6, _) | (24..32, 0) if !known.is_empty() => {
                known[(draw >> 32) as usize % known.len()]
            }
            (_, 0..4) => unit,
            (_, 4) => 2.0 * unit - 1.0,
            (_, 5) => 16.0 * unit - 4.0,
            (_, 6) => 1.0 + 100.0 * unit,
            _ => (16.0 * unit - 8.0).exp2(),
        }
    }
}

impl World for MadeUp<'_> {
    fn word(&mut self, _: &Spaces, location: Location, hint: Hint) -> u32 {
        if let Some(&word) = self.words.get(&location) {
            return word;
        }
        let word = self.make(location, hint);
        self.words.insert(location, word);
        word
    }

    fn holds(&self, _: &Spaces, _: Location) -> bool {
        true
    }

    fn is_made_up(&self) -> bool {
        true
    }
}
