//! The ports of Input and Output variables.

use super::annotations::Target;
use super::globals::Globals;
use super::types::{Kind, TypeId};
use crate::grammar::{BuiltIn, Decoration, Op, StorageClass};
use crate::interpret::program::{Key, Link, Port};
use crate::interpret::random::hash_text;

impl Globals<'_> {
    /// A block whose members have their own locations or are built in is a port for each member. An array of such
    /// blocks, one for each vertex, is one port that goes by its first member.
    pub(super) fn declare_stage_ports(&mut self, id: u32, type_id: u32, is_input: bool, start: usize) -> Option<()> {
        let (notes, ty) = (&self.notes, self.types.of(type_id)?);
        let port = |target: Target, ty: TypeId, offset: u64| {
            let (key, link) = (self.stage_key(target, is_input)?, Link::Local(start + offset as usize));
            let flat = notes.on(target, Decoration::Flat).is_some() || notes.has(id, Decoration::Flat);
            Some(Port { flat, ..Port::new(key, notes.name(target), ty, link) })
        };
        let by_members = || match &self.types[ty].kind {
            Kind::Struct { members, .. } => (0..)
                .zip(members)
                .map(|(index, member)| port(Target(type_id, index), member.ty, member.offset))
                .collect(),
            _ => {
                let array = self.module.definition(type_id).filter(|it| it.op() == Op::TypeArray)?;
                Some(vec![Port { name: notes.name(Target::id(id)), ..port(Target(array.arg(0), 0), ty, 0)? }])
            }
        };
        let by_name = || {
            let name = self.unique_name(id, if is_input { StorageClass::Input } else { StorageClass::Output })?;
            let location = hash_text(&name) as u32;
            let key = match is_input {
                true => Key::Input { location, component: 0 },
                false => Key::Output { location, component: 0, index: 0 },
            };
            Some(vec![Port::new(key, Some(name), ty, Link::Local(start))])
        };
        let ports = port(Target::id(id), ty, 0).map(|whole| vec![whole]).or_else(by_members).or_else(by_name)?;
        self.ports.extend(ports.into_iter().map(|port| (id, port)));
        Some(())
    }

    fn stage_key(&self, target: Target, is_input: bool) -> Option<Key> {
        let number = |decoration| self.notes.on(target, decoration).unwrap_or(0);
        Some(match (self.notes.on(target, Decoration::BuiltIn), self.notes.on(target, Decoration::Location)) {
            (Some(built_in), _) if is_input => Key::BuiltInInput(BuiltIn(built_in)),
            (Some(built_in), _) => Key::BuiltInOutput(BuiltIn(built_in)),
            (_, location) if is_input => Key::Input { location: location?, component: number(Decoration::Component) },
            (_, location) => Key::Output {
                location: location?,
                component: number(Decoration::Component),
                index: number(Decoration::Index),
            },
        })
    }
}
