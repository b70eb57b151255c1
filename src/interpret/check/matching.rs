//! Whether the second module could be used wherever the first is. It may have dropped what it does not use.

use rustc_hash::FxHashMap;

use crate::interpret::decode::{Entry, Globals, Kind, Types};
use crate::interpret::execute::is_computed;
use crate::interpret::program::{Key, Link, Port, Program};

/// For each chosen entry, a name to report it by, and it with its twin or how the modules differ over it. With
/// `whole`, what only the second module has is reported too.
pub fn pair_entries<'e>(
    chosen: &'e [Entry],
    all: &'e [Vec<Entry>; 2],
    whole: bool,
) -> Vec<(String, Result<[&'e Entry; 2], String>)> {
    let [first, second] = all.each_ref().map(|entries| {
        let mut by_name = FxHashMap::<&str, Vec<&Entry>>::default();
        entries.iter().for_each(|entry| by_name.entry(&entry.name).or_default().push(entry));
        by_name
    });
    let twin = |entry: &Entry, among: &FxHashMap<&str, Vec<&'e Entry>>| {
        among.get(entry.name.as_str())?.iter().copied().find(|other| other.model == entry.model)
    };
    let lacks = |side: &str, entry: &Entry| match entry.model {
        Some(model) => format!("{side} has no {model} entry point of this name"),
        None => format!("{side} exports no function of this name"),
    };
    let mut pairs = Vec::new();
    for entry in chosen {
        let name = if first[entry.name.as_str()].len() > 1 { entry.full_name() } else { entry.name.clone() };
        pairs.push((name, twin(entry, &second).map(|twin| [entry, twin]).ok_or_else(|| lacks("AFTER", entry))));
    }
    let added = all[1].iter().filter(|entry| whole && twin(entry, &first).is_none());
    pairs.extend(added.map(|entry| (entry.name.clone(), Err(lacks("BEFORE", entry)))));
    pairs
}

pub fn compare_interfaces(
    globals: &[Globals<'_>; 2],
    entries: [&Entry; 2],
    programs: &[Program; 2],
) -> Result<(), String> {
    let [old_size, new_size] = [0, 1].map(|side| globals[side].workgroup_size(entries[side]));
    if old_size != new_size {
        let [old, new] = [old_size, new_size].map(|size| size.map_or("open".into(), |size| format!("{size:?}")));
        return Err(format!("the workgroup size is {old} in BEFORE and {new} in AFTER"));
    }
    let is_signature = |port: &&Port| matches!(port.key, Key::Parameter(_) | Key::Result);
    if let Some(gone) =
        programs[0].ports.iter().filter(is_signature).find(|old| programs[1].ports.iter().all(|new| new.key != old.key))
    {
        return Err(format!("AFTER lacks {}", describe(gone)));
    }
    for new in programs[1].ports.iter().filter(|port| port.used && !is_computed(&port.key)) {
        let mut candidates = programs[0].ports.iter().filter(|old| old.key == new.key).peekable();
        let Some(&first) = candidates.peek() else {
            return Err(format!("AFTER uses {}, which BEFORE lacks", describe(new)));
        };
        let [old_types, new_types] = [&globals[0].types, &globals[1].types];
        if !candidates.any(|old| fits(old_types, old, new_types, new)) {
            let [old, new] = [old_types.describe(first.ty), new_types.describe(new.ty)];
            let how = if old == new {
                "is laid out differently".into()
            } else {
                format!("is {old} in BEFORE and {new} in AFTER")
            };
            return Err(format!("{} {how}", describe(first)));
        }
    }
    Ok(())
}

pub fn describe(port: &Port) -> String {
    port.name.as_ref().map_or_else(|| format!("`{}`", port.key), |name| format!("`{name}` ({})", port.key))
}

/// Whether everything that `new` can reach is in `old`, at the same place and of the same kind.
fn fits(old_types: &Types, old: &Port, new_types: &Types, new: &Port) -> bool {
    if matches!(old.link, Link::Value(_)) != matches!(new.link, Link::Value(_)) || new.descriptors > old.descriptors {
        return false;
    }
    let handle = |types: &Types, port: &Port| {
        let image = types.image_type(port.ty).map(|image| (image.dim, image.arrayed, image.writable));
        (image, matches!(types[port.ty].kind, Kind::Sampler))
    };
    if handle(old_types, old) != handle(new_types, new) || new_types[new.ty].lanes > old_types[old.ty].lanes {
        return false;
    }
    // Two elements of a runtime array show its stride.
    let known: FxHashMap<_, _> =
        old_types.leaves(old.ty, 2).iter().map(|leaf| (leaf.offset as u32, leaf.scalar)).collect();
    old_types.is_handle(old.ty)
        || new_types.leaves(new.ty, 2).iter().all(|leaf| known.get(&(leaf.offset as u32)) == Some(&leaf.scalar))
}
