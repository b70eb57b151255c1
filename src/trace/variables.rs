//! The names of the source's variables, for the values that they held. Once a variable has become values, the module
//! no longer says which were its.

use rustc_hash::FxHashMap;

use super::stage::Stage;
use crate::binary::Module;
use crate::code::{Hint, Hints};
use crate::grammar::{Op, StorageClass};

/// What glslang calls the copy of every argument.
const TEMPORARY: &str = "param";

/// Adds the values that `before` stores in a named local, and hands names on to what the pass put in their place.
pub fn learn_variables(hints: &mut Hints, before: &Stage, after: &Stage) {
    let locals = named_locals(&before.module);
    for store in before.module.instructions().filter(|inst| !locals.is_empty() && inst.op() == Op::Store) {
        if let Some(name) = locals.get(&store.pointer()) {
            hints
                .entry(store.stored_value())
                .or_insert_with(|| Hint { name: name.clone(), predecessor: store.pointer() });
        }
    }
    if hints.is_empty() || after.successors.is_empty() {
        return;
    }
    let (old_ids, new_ids) = (result_ids(before), result_ids(after));
    for (old, new) in after.successors {
        let Some((&old, &new)) = old_ids.get(old).zip(new_ids.get(new)) else { continue };
        let Some(hint) = hints.get(&old).cloned() else { continue };
        let is_copy = before.module.definition(new).is_none();
        hints.entry(new).or_insert(if is_copy { hint } else { Hint { predecessor: old, ..hint } });
    }
}

fn named_locals(module: &Module) -> FxHashMap<u32, String> {
    let is_local = |id| {
        module
            .definition(id)
            .is_some_and(|def| def.op() == Op::Variable && def.declared_class() == StorageClass::Function)
    };
    let names = module.instructions().filter(|inst| inst.op() == Op::Name && is_local(inst.arg(0)));
    names.map(|inst| (inst.arg(0), inst.string(1))).filter(|(_, name)| !name.is_empty() && name != TEMPORARY).collect()
}

/// By identity.
fn result_ids(stage: &Stage) -> FxHashMap<u32, u32> {
    let ids = stage.module.instructions().map(|inst| inst.result_id());
    stage.identities.iter().copied().zip(ids).filter(|&(_, id)| id != 0).collect()
}
