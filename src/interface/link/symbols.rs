//! Finds the definition of each imported symbol, and says what is missing, doubled or mistyped.

use rustc_hash::FxHashMap;

use super::LinkOptions;
use super::classes::Classes;
use super::units::{Item, Units};
use crate::diagnostic::{Diagnostic, Error, Severity};
use crate::grammar::{Decoration, LinkageType, Op};
use crate::text::{Names, closest};

/// Each hint looks at every export, so only the first few missing symbols get one.
const MAX_HINTS: usize = 20;

/// A function or a variable that has a linkage.
#[derive(Clone)]
struct Symbol<'a> {
    name: String,
    linkage: LinkageType,
    item: Item<'a>,
}

#[derive(Default)]
pub struct Symbols {
    /// The definition that stands for each import, and for each further copy of what is linked once, by number.
    /// Where there is none, the first import stands for the others.
    pub definitions: FxHashMap<u32, u32>,
}

struct Resolver<'a> {
    units: &'a Units<'a>,
    classes: &'a Classes,
    options: &'a LinkOptions,
    /// Made for the first message that needs them.
    names: FxHashMap<&'a str, Names>,
}

impl Symbols {
    /// Adds warnings to `diagnostics`.
    pub fn resolve(
        units: &Units<'_>,
        classes: &Classes,
        options: &LinkOptions,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Self, Error> {
        let mut resolver = Resolver { units, classes, options, names: FxHashMap::default() };
        let (mut all, mut symbols) = (declared(units)?, Self::default());
        all.sort_by(|a, b| a.name.cmp(&b.name));
        for namesakes in all.chunk_by(|a, b| a.name == b.name) {
            let (imports, exports): (Vec<_>, Vec<_>) =
                namesakes.iter().partition(|symbol| symbol.linkage == LinkageType::Import);
            let is_once = exports.iter().all(|symbol| symbol.linkage == LinkageType::LinkOnceODR);
            match exports[..] {
                // Two declarations of one variable would pass for two variables.
                [] if options.allow_partial_linkage => {
                    let alike = imports[1..].iter().filter(|user| resolver.mismatch(user, imports[0]).is_none());
                    symbols.definitions.extend(alike.map(|user| (user.item.number(), imports[0].item.number())));
                }
                [] => {
                    diagnostics.push(missing(units, imports[0], if diagnostics.len() < MAX_HINTS { &all } else { &[] }))
                }
                [_, _, ..] if !is_once => diagnostics.push(doubled(&exports)),
                [definition, ref copies @ ..] => {
                    for user in imports.iter().chain(copies) {
                        match resolver.mismatch(user, definition) {
                            None => _ = symbols.definitions.insert(user.item.number(), definition.item.number()),
                            Some(fault) if user.linkage == LinkageType::Import => diagnostics.push(fault),
                            // Each module can go on with its own copy.
                            Some(fault) => diagnostics.push(Diagnostic { severity: Severity::Warning, ..fault }),
                        }
                    }
                }
            }
        }
        let has_errors = diagnostics.iter().any(|found| found.severity == Severity::Error);
        if has_errors { Err(Error::input(std::mem::take(diagnostics))) } else { Ok(symbols) }
    }

    /// The types of the symbols that two modules share, as each has them.
    pub fn shared_types<'a>(&self, units: &Units<'a>) -> Vec<Item<'a>> {
        self.definitions.iter().flat_map(|(&user, &own)| [user, own]).map(|id| type_of(units.item(id))).collect()
    }
}

/// The linkage that an `OpDecorate` of `LinkageAttributes` gives.
pub fn linkage_of(decoration: Item<'_>) -> LinkageType {
    LinkageType(decoration.instruction.args().last().copied().unwrap_or_default())
}

/// The consumer provides the built-ins, which the LLVM translator marks as imports.
fn declared<'a>(units: &Units<'a>) -> Result<Vec<Symbol<'a>>, Error> {
    let mut symbols = Vec::new();
    for &item in units.items.iter().filter(|item| !matches!(item.op(), Op::DecorationGroup)) {
        let Some(attributes) = units.decoration(item, Decoration::LinkageAttributes) else { continue };
        let name = attributes.instruction.string(2);
        if !matches!(item.op(), Op::Function | Op::Variable | Op::UntypedVariableKHR) {
            let message = format!(
                "the symbol `{name}` of `{}` is an {}, not a function or a variable",
                item.unit.name,
                item.op()
            );
            return Err(Diagnostic::error("link.symbol", message).into());
        }
        if units.decoration(item, Decoration::BuiltIn).is_none() {
            symbols.push(Symbol { name, linkage: linkage_of(attributes), item });
        }
    }
    Ok(symbols)
}

fn type_of(symbol: Item<'_>) -> Item<'_> {
    if symbol.op() == Op::Function { symbol.operand(1) } else { symbol.ty() }
}

fn missing(units: &Units<'_>, import: &Symbol<'_>, all: &[Symbol<'_>]) -> Diagnostic {
    let (name, unit) = (&import.name, import.item.unit);
    let others = units.list.iter().filter(|&other| !std::ptr::eq(other, unit)).map(|other| format!("`{}`", other.name));
    let lacking = match &others.collect::<Vec<_>>()[..] {
        [] => "there is no other module to export it".into(),
        [other] => format!("{other} does not export it"),
        others => format!("none of {} exports it", others.join(", ")),
    };
    let error = Diagnostic::error("link.missing", format!("`{}` imports `{name}`, but {lacking}", unit.name));
    let mut exports = all.iter().filter(|symbol| symbol.linkage != LinkageType::Import).map(|symbol| &*symbol.name);
    let hint = closest(name, &mut exports).map(|near| format!("did you mean `{near}`?"));
    error.note(hint.unwrap_or("--allow-partial-linkage leaves it an import".into()), Default::default())
}

/// Only those that are linked once may be many.
fn doubled(exports: &[&Symbol<'_>]) -> Diagnostic {
    let (first, name) = (exports[0], &exports[0].name);
    let other_sort = exports.iter().find(|symbol| symbol.linkage != first.linkage);
    let [one, two] = [first, other_sort.unwrap_or(&exports[1])].map(|symbol| symbol.item.unit);
    let exporters = match std::ptr::eq(one, two) {
        true => format!("`{}` has two exports of", one.name),
        false => format!("`{}` and `{}` both export", one.name, two.name),
    };
    let remark = if other_sort.is_some() { ", and only one of them as LinkOnceODR" } else { "" };
    Diagnostic::error("link.doubled", format!("{exporters} `{name}`{remark}"))
}

impl<'a> Resolver<'a> {
    fn mismatch(&mut self, user: &Symbol<'a>, definition: &Symbol<'a>) -> Option<Diagnostic> {
        let ([name, here, there], both) =
            ([&user.name, user.item.unit.name, definition.item.unit.name], [user.item, definition.item]);
        let verb = if user.linkage == LinkageType::Import { "imports" } else { "defines" };
        let [wanted, given] = both.map(|item| self.units.decoration_words(item, &|id| self.classes.first(id)));
        if !self.types_fit(type_of(user.item), type_of(definition.item)) {
            let [wanted, given] = both.map(|item| self.describe(type_of(item)));
            let given = if given == wanted { "another type of that name".into() } else { format!("`{given}`") };
            let message = format!("`{here}` {verb} `{name}` as `{wanted}`, but `{there}` exports it as {given}");
            return Some(Diagnostic::error("link.type", message));
        }
        let only = |own: &[Vec<u32>], other: &[Vec<u32>]| {
            own.iter().find(|words| !other.contains(words)).map(|words| words[1])
        };
        let kind = Decoration(only(&wanted, &given).or(only(&given, &wanted))?);
        let message =
            format!("`{here}` {verb} `{name}` and `{there}` exports it, but they differ in the decoration {kind}");
        Some(Diagnostic::error("link.decoration", message))
    }

    fn types_fit(&self, wanted: Item<'_>, given: Item<'_>) -> bool {
        let are_alike = |a: Item<'_>, b: Item<'_>| self.classes.first(a.number()) == self.classes.first(b.number());
        let is_pointer = |ty: Item<'_>| matches!(ty.op(), Op::TypePointer | Op::TypeUntypedPointerKHR);
        let count = wanted.instruction.args().len();
        let may_differ = self.options.allow_pointer_mismatch
            && [wanted.op(), given.op()] == [Op::TypeFunction; 2]
            && count == given.instruction.args().len();
        let part_fits = |index| {
            let (a, b) = (wanted.operand(index), given.operand(index));
            are_alike(a, b) || (index > 0 && is_pointer(a) && is_pointer(b))
        };
        are_alike(wanted, given) || (may_differ && (0..count).all(part_fits))
    }

    /// In the names of the disassembly.
    fn describe(&mut self, ty: Item<'a>) -> String {
        let names = self.names.entry(ty.unit.name).or_insert_with(|| Names::friendly(&ty.unit.module));
        match (ty.op(), ty.instruction.args()) {
            (Op::TypeFunction, [result, params @ ..]) => {
                let params: Vec<String> = params.iter().map(|&param| names.name(param)).collect();
                format!("{}({})", names.name(*result), params.join(", "))
            }
            _ => names.name(ty.instruction.result_id()),
        }
    }
}
