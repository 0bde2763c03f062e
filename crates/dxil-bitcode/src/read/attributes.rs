//! Attribute groups, and the lists that join them for one function.

use dxil_ir::{Attribute, Attributes, Name, Signature};
use rustc_hash::FxHashMap;

use super::stream::{Block, Record};
use super::{Result, error, lookup};
use crate::codes::{attribute as code, block};

const RESULT_SLOT: u64 = 0;

/// The keywords of LLVM 3.7, from kind 1 on.
const KEYWORDS: &str = "align alwaysinline byval inlinehint inreg minsize naked nest noalias \
    nobuiltin nocapture noduplicate noimplicitfloat noinline nonlazybind noredzone noreturn \
    nounwind optsize readnone readonly returned returns_twice signext alignstack ssp sspreq \
    sspstrong sret sanitize_address sanitize_thread sanitize_memory uwtable zeroext builtin cold \
    optnone inalloca nonnull jumptable dereferenceable dereferenceable_or_null convergent \
    safestack argmemonly";

/// Each list's attributes by slot: the function, its result, or a parameter counted from 1.
pub(super) struct AttributeLists(Vec<FxHashMap<u64, Attributes>>);

impl AttributeLists {
    pub(super) fn read(module: &Block) -> Result<Self> {
        let mut groups = FxHashMap::default();
        for mut record in module.records_in(block::ATTRIBUTE_GROUPS) {
            let [id, slot] = record.take()?;
            let attributes =
                std::iter::from_fn(|| Some(attribute(record.optional()?, &mut record)));
            groups.insert(id, (slot, attributes.collect::<Result<Attributes>>()?));
        }
        let group =
            |id| groups.get(id).cloned().ok_or_else(|| error("an attribute group is missing"));
        let lists = module
            .records_in(block::ATTRIBUTE_LISTS)
            .map(|list| list.rest.iter().map(group).collect());
        lists.collect::<Result<_>>().map(Self)
    }

    /// `list` counts from 1, and 0 stands for no attributes.
    pub(super) fn apply(&self, list: u64, signature: &mut Signature) -> Result<()> {
        let Some(index) = list.checked_sub(1) else { return Ok(()) };
        let slots = lookup(&self.0, index, "attribute list")?;
        let in_slot = |slot| slots.get(&slot).cloned().unwrap_or_default();
        signature.attributes = in_slot(code::FUNCTION_SLOT.into());
        signature.ret_attributes = in_slot(RESULT_SLOT);
        let parameters = 1..=signature.function_type().params.len() as u64;
        if parameters.clone().any(|slot| slots.contains_key(&slot)) {
            signature.param_attributes = parameters.map(in_slot).collect();
        }
        Ok(())
    }
}

fn attribute(form: u64, record: &mut Record<'_>) -> Result<Attribute> {
    Ok(match form {
        code::WORD => Attribute::word(keyword(record.next()?)?),
        code::WORD_AND_NUMBER => {
            let (word, value) = (keyword(record.next()?)?, record.next()?);
            let argument = if word == "align" { format!(" {value}") } else { format!("({value})") };
            Attribute::Word(word.into(), Some(argument.into()))
        }
        code::KEY => Attribute::String(c_string(record), Name::default()),
        code::KEY_AND_VALUE => Attribute::String(c_string(record), c_string(record)),
        _ => return Err(error("an attribute is malformed")),
    })
}

fn keyword(kind: u64) -> Result<&'static str> {
    let keyword = (1..).zip(KEYWORDS.split(' ')).find(|&(number, _)| number == kind);
    keyword.map(|(_, word)| word).ok_or_else(|| error(format!("LLVM 3.7 has no attribute {kind}")))
}

fn c_string(record: &mut Record<'_>) -> Name {
    let length = record.rest.iter().take_while(|&&byte| byte != 0).count();
    let (text, rest) = record.rest.split_at(length);
    record.rest = rest.get(1..).unwrap_or_default();
    Record { rest: text, ..*record }.text()
}
