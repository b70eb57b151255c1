//! Taking composites apart, and putting structs, arrays and matrices together.

use smallvec::SmallVec;

use super::lanes::{Origin, step};
use super::prelude::*;

type Path = SmallVec<[u32; 4]>;

/// How many insertions a rule looks back through.
const MAX_CHAIN: usize = 64;
/// The most members that a logical copy is spelt out for.
const MAX_COPIED_MEMBERS: u32 = 16;

pub static RULES: &[Rule] = &[
    Rule {
        name: "composite.copy",
        algebra: "copy(x) = x",
        on: &[Op::CopyObject],
        sees: ANYTHING,
        needs: ALWAYS,
        example: "float x; float r = CopyObject x",
        apply: |s| s.replace(s.a),
    },
    Rule {
        name: "composite.extract-construct",
        algebra: "{x, y}[1] = y",
        on: &[Op::CompositeExtract],
        sees: &[Op::CompositeConstruct],
        needs: ALWAYS,
        example: "float x y; vec2 v = CompositeConstruct x y; float r = CompositeExtract v #1",
        apply: |s| {
            s.of::<0>(s.a, Op::CompositeConstruct)?;
            if s.lanes_of(s.a) > 0 {
                return extract_lane(s);
            }
            ensure(s.m.lists_members(s.a))?;
            let path = path(s, s.id);
            extract(s, s.m.arg(s.a, *path.first()? as usize), &path[1..])
        },
    },
    Rule {
        name: "composite.extract-insert",
        algebra: "(c with [i] = x)[i] = x, and (c with [i] = x)[j] = c[j]",
        on: &[Op::CompositeExtract],
        sees: &[Op::CompositeInsert],
        needs: ALWAYS,
        example: "vec3 v; float x; vec3 w = CompositeInsert x v #0; float r = CompositeExtract w #2",
        apply: |s| {
            ensure(s.m.op(s.a) == Op::CompositeInsert && s.m.member_count(s.m.ty(s.a)).is_some())?;
            let (wanted, mut whole) = (path(s, s.id), s.a);
            for _ in 0..MAX_CHAIN {
                let Some([part, base]) = s.of(whole, Op::CompositeInsert) else { break };
                let written = path(s, whole);
                if let Some(rest) = wanted.strip_prefix(&written[..]) {
                    return extract(s, part, rest);
                } else if written.starts_with(&wanted) {
                    break;
                }
                whole = base;
            }
            extract(s, whole, &wanted)
        },
    },
    Rule {
        name: "composite.extract-shuffle",
        algebra: "v.zyx[0] = v[2]",
        on: &[Op::CompositeExtract],
        sees: &[Op::VectorShuffle],
        needs: ALWAYS,
        example: "vec3 v; vec3 w = VectorShuffle v v #2 #1 #0; float r = CompositeExtract w #0",
        apply: |s| s.of::<0>(s.a, Op::VectorShuffle).and_then(|_| extract_lane(s)),
    },
    Rule {
        name: "composite.extract-transpose",
        algebra: "transpose(m)[i][j] = m[j][i]",
        on: &[Op::CompositeExtract],
        sees: &[Op::Transpose],
        needs: ALWAYS,
        example: "mat2 m; mat2 t = Transpose m; float r = CompositeExtract t #0 #1",
        apply: |s| {
            let [matrix] = s.of(s.a, Op::Transpose)?;
            let [column, row] = path(s, s.id)[..] else { return None };
            extract(s, matrix, &[row, column])
        },
    },
    Rule {
        name: "composite.extract-nested",
        algebra: "c[i][j] = c[i, j], when c is put together in view",
        on: &[Op::CompositeExtract],
        sees: &[Op::CompositeExtract],
        needs: ALWAYS,
        example: "mat2 m; float x; mat2 n = CompositeInsert x m #0 #1; vec2 c = CompositeExtract n #0; \
            float r = CompositeExtract c #1",
        apply: |s| {
            let [whole] = s.of(s.a, Op::CompositeExtract)?;
            ensure(matches!(s.m.op(whole), Op::CompositeInsert | Op::CopyLogical | Op::Transpose))?;
            join_extracts(s, whole)
        },
    },
    Rule {
        name: "composite.extract-logical-copy",
        algebra: "copy_logical(c)[i] = c[i]",
        on: &[Op::CompositeExtract],
        sees: &[Op::CopyLogical],
        needs: ALWAYS,
        example: "pair p; twin t = CopyLogical p; float r = CompositeExtract t #0",
        apply: |s| {
            let [whole] = s.of(s.a, Op::CopyLogical)?;
            let path = path(s, s.id);
            let ty = s.m.type_at(s.m.ty(whole), &path);
            if ty == s.ty {
                return extract(s, whole, &path);
            }
            let member = s.emit_indexed(Op::CompositeExtract, ty, &[whole], &path)?;
            s.rewrite(Op::CopyLogical, &[member])
        },
    },
    Rule {
        name: "composite.logical-copy-of-construct",
        algebra: "copy_logical({x, y}) = {x, y}, of the other type",
        on: &[Op::CopyLogical],
        sees: &[Op::CompositeConstruct, Op::CopyLogical, CONSTANT],
        needs: ALWAYS,
        example: "float x; vec2 v; pair p = CompositeConstruct x v; twin t = CopyLogical p; \
            float r = CompositeExtract t #0",
        apply: |s| {
            ensure(matches!(s.m.op(s.a), Op::CompositeConstruct | Op::CopyLogical) || s.is_constant(s.a))?;
            copy_by_members(s)
        },
    },
    Rule {
        name: "composite.constant-index",
        algebra: "a dynamic index that is a constant is a literal",
        on: &[Op::VectorExtractDynamic, Op::VectorInsertDynamic],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "vec4 v; float r = VectorExtractDynamic v 2",
        apply: |s| {
            let is_extract = s.op == Op::VectorExtractDynamic;
            let index = s.m.constant_index(if is_extract { s.b } else { s.c })?;
            s.require(index < s.lanes_of(s.a), "the index is out of range")?;
            if is_extract {
                extract(s, s.a, &[index])
            } else {
                s.rewrite_indexed(Op::CompositeInsert, &[s.b, s.a], &[index])
            }
        },
    },
    Rule {
        name: "composite.insert-same",
        algebra: "c with [i] = c[i] is c",
        on: &[Op::CompositeInsert],
        sees: &[Op::CompositeExtract, Op::Undef],
        needs: ALWAYS,
        example: "vec3 v; float y = CompositeExtract v #1; vec3 r = CompositeInsert y v #1",
        apply: |s| {
            let is_same = s.of(s.a, Op::CompositeExtract) == Some([s.b]) && s.m.lits(s.a).eq(s.m.lits(s.id));
            ensure(is_same || s.m.is_undef(s.a))?;
            s.replace(s.b)
        },
    },
    Rule {
        name: "composite.insert-twice",
        algebra: "(c with [i] = x) with [i] = y is c with [i] = y",
        on: &[Op::CompositeInsert],
        sees: &[Op::CompositeInsert],
        needs: ALWAYS,
        example: "vec3 v; float x y; vec3 w = CompositeInsert x v #1; vec3 r = CompositeInsert y w #1",
        apply: |s| {
            let [_, base] = s.of(s.b, Op::CompositeInsert)?;
            let written = path(s, s.id);
            ensure(path(s, s.b).starts_with(&written))?;
            s.rewrite_indexed(Op::CompositeInsert, &[s.a, base], &written)
        },
    },
    Rule {
        name: "composite.insert-chain",
        algebra: "(c with [0] = x) with [1] = y is {x, y}",
        on: &[Op::CompositeInsert],
        sees: ANYTHING,
        needs: ALWAYS,
        example: "mat2 m; vec2 v w; mat2 n = CompositeInsert v m #0; mat2 o = CompositeInsert w n #1; \
            vec2 r = MatrixTimesVector o v",
        apply: |s| {
            let count = s.m.member_count(s.ty).filter(|&count| s.shape.is_none() && count as usize <= MAX_CHAIN)?;
            let (mut members, mut whole) = (Ids::from_elem(Id::NONE, count as usize), s.id);
            for _ in 0..MAX_CHAIN {
                let Some([part, base]) = s.of(whole, Op::CompositeInsert) else { break };
                let member = members.get_mut(s.m.insert_index(whole) as usize)?;
                if member.is_none() {
                    ensure(s.m.operand_count(whole) == 3)?;
                    *member = part;
                }
                whole = base;
            }
            let is_built = s.m.lists_members(whole) && s.of::<0>(whole, Op::CompositeConstruct).is_some();
            ensure(is_built || s.is_constant(whole) || !members.contains(&Id::NONE))?;
            for (index, member) in members.iter_mut().enumerate().filter(|(_, member)| member.is_none()) {
                *member =
                    if is_built { s.m.arg(whole, index).some()? } else { s.m.constant_member(whole, index as u32)? };
            }
            s.rewrite(Op::CompositeConstruct, &members)
        },
    },
    Rule {
        name: "composite.rebuild",
        algebra: "{c[0], c[1]} = c",
        on: &[Op::CompositeConstruct],
        sees: &[Op::CompositeExtract],
        needs: ALWAYS,
        example: "mat2 m; vec2 v; vec2 a = CompositeExtract m #0; vec2 b = CompositeExtract m #1; \
            mat2 n = CompositeConstruct a b; vec2 r = MatrixTimesVector n v",
        apply: |s| {
            let [whole] = s.of(s.a, Op::CompositeExtract)?;
            let mut place = path(s, s.a);
            ensure(place.pop()? == 0 && s.m.lists_members(s.id))?;
            ensure(s.m.type_at(s.m.ty(whole), &place) == s.ty)?;
            for (index, member) in (0..).zip(s.args(s.id)).skip(1) {
                ensure(
                    s.of(member, Op::CompositeExtract)? == [whole]
                        && s.m.lits(member).eq(place.iter().copied().chain([index])),
                )?;
            }
            extract(s, whole, &place)
        },
    },
];

fn path(s: &Site, id: Id) -> Path {
    s.m.lits(id).collect()
}

fn extract(s: &mut Site, whole: Id, path: &[u32]) -> Option<Fired> {
    if path.is_empty() { s.replace(whole) } else { s.rewrite_indexed(Op::CompositeExtract, &[whole], path) }
}

/// Makes an extract of an extract one, from `whole`.
pub fn join_extracts(s: &mut Site, whole: Id) -> Option<Fired> {
    let path: Path = s.m.lits(s.a).chain(s.m.lits(s.id)).collect();
    ensure(path.len() <= MAX_CHAIN)?;
    extract(s, whole, &path)
}

/// Makes a logical copy a construct of its operand's members.
pub fn copy_by_members(s: &mut Site) -> Option<Fired> {
    let count = s.m.member_count(s.ty).filter(|&count| (1..=MAX_COPIED_MEMBERS).contains(&count))?;
    ensure(s.m.is_plain_data(s.ty))?;
    let mut members = Ids::new();
    for index in 0..count {
        let (from, to) = (s.m.member_type(s.m.ty(s.a), index), s.m.member_type(s.ty, index));
        let member = s.emit_indexed(Op::CompositeExtract, from, &[s.a], &[index])?;
        members.push(if from == to { member } else { s.emit(Op::CopyLogical, to, &[member])? });
    }
    s.rewrite(Op::CompositeConstruct, &members)
}

fn extract_lane(s: &mut Site) -> Option<Fired> {
    match step(s.m, s.a, s.m.extract_index(s.id))? {
        Origin::Scalar(scalar) => s.replace(scalar),
        Origin::Lane(vector, lane) => extract(s, vector, &[lane]),
        Origin::Undefined => {
            let undefined = s.m.undef(s.ty);
            s.replace(undefined)
        }
    }
}
