//! Every pass, and the pipelines.

use super::*;
use crate::diagnostic::Place;
use crate::ir::Remarks;

pub struct Pass {
    /// Also its flag, after `--`.
    pub name: &'static str,
    pub summary: &'static str,
    /// The passes of spirv-opt whose job this one does.
    pub stands_for: &'static [&'static str],
    /// The names of its remarks, besides those of the peephole rules. Each can be disabled.
    pub rules: &'static [&'static str],
    pub(super) run: fn(&mut Module, &mut Context) -> Result<(), Error>,
}

impl Pass {
    /// By its own name, or by one of spirv-opt's.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.stands_for.contains(&name)
    }

    pub(super) fn is_disabled(&self, remarks: &Remarks) -> bool {
        !remarks.may_fire(self.name)
            || (!self.rules.is_empty() && !self.rules.iter().any(|rule| remarks.may_fire(rule)))
    }

    fn is(&self, step: Step) -> bool {
        step.index().is_some_and(|index| PASSES[index].name == self.name)
    }

    /// Whether it is meant to change what `check` compares: values, the interface, or the scopes of atomics and barriers.
    #[rustfmt::skip]
    pub fn changes_results(&self) -> bool {
        [
            HALF, MEMORY_MODEL, PACK_STRUCT, STAGE_OPCODES, SPLIT_DESCRIPTORS, SPLIT_DESCRIPTOR_ARRAYS,
            SPLIT_DESCRIPTOR_STRUCTS, SPLIT_SAMPLERS, COMBINE_SAMPLERS, RESOLVE_BINDINGS, SWITCH_SET, WEBGPU_FREEZE,
            WEBGPU_VARYINGS, WEBGPU_INSTRUCTIONS, WEBGPU_BINDINGS, SPREAD_VOLATILE, ENTRY,
        ].into_iter().any(|step| self.is(step))
    }

    /// The error for a module that was valid until this pass ran.
    pub fn blame(&self) -> Diagnostic {
        let name = self.name;
        if self.rules.iter().any(|rule| rule.starts_with("specialize.")) {
            let message = format!(
                "the values of the specialization constants do not suit this module, which is invalid after `{name}`"
            );
            return Diagnostic::error("spec-constant.unsuitable", message)
                .note("give them other values first, with --set-spec-const-default-value", Place::default());
        }
        let hints = [
            (PACK_STRUCT, "the new offsets may need --scalar-block-layout, or other strides in the members' types"),
            (RECONVERGENCE, "maximal reconvergence has stricter rules for control flow"),
        ];
        if let Some((_, hint)) = hints.into_iter().find(|&(step, _)| self.is(step)) {
            let message = format!("--{name} does not suit this module, which is invalid after it");
            return Diagnostic::error("pass.unsuitable", message).note(hint, Place::default());
        }
        Diagnostic::error(
            "internal.invalid-after-pass",
            format!("the pass `{name}` made the module invalid; this is a fault in spvlab"),
        )
        .note(format!("--disable {name} leaves the pass out"), Place::default())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// An index into [`PASSES`].
    Run(usize),
    Group(&'static [Step]),
    /// Runs the steps until they change nothing, at most this many times.
    Repeat(u8, &'static [Step]),
    /// Runs the first, and the rest if that changed something.
    Then(&'static Step, &'static [Step]),
}

impl Step {
    pub(super) fn index(self) -> Option<usize> {
        if let Step::Run(index) = self { Some(index) } else { None }
    }

    /// The passes of one round of this step.
    #[cfg(any(test, feature = "wasm"))]
    pub fn passes(self) -> Vec<&'static Pass> {
        match self {
            Step::Run(index) => vec![&PASSES[index]],
            Step::Then(first, rest) => [first.passes(), Step::Group(rest).passes()].concat(),
            Step::Group(steps) | Step::Repeat(_, steps) => steps.iter().flat_map(|step| step.passes()).collect(),
        }
    }
}

macro_rules! passes {
    ($($key:ident $name:literal $run:path, $summary:literal, $stands_for:expr, $rules:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($key),* }
        $(#[allow(dead_code, reason = "some passes run only by name")] pub const $key: Step = Step::Run(Index::$key as usize);)*
        pub static PASSES: &[Pass] = &[$(Pass { name: $name, summary: $summary, stands_for: &$stands_for, rules: &$rules, run: $run }),*];
    };
}

// A row is a key, a name, a function, a summary, the passes of spirv-opt that it stands for, and its rules.
passes! {
    NORMALIZE "normalize" normalize::run,
        "Runs before any other pass: merges duplicate types and constants, flattens decoration groups, and removes blocks that cannot run.",
        ["flatten-decorations", "remove-duplicates", "unify-const"],
        ["normalize.duplicate", "normalize.group"];
    LEGALIZE "legalize" legalize::run,
        "Lowers the LLVM intrinsics that were left as calls of imported functions.",
        [],
        ["legalize.canonicalize", "legalize.minimumnum", "legalize.maximumnum", "legalize.sincos", "legalize.sincospi", "legalize.faceforward", "legalize.transpose", "legalize.multiply"];
    UNUSED_FUNCTIONS "unused-functions" globals::unused::functions,
        "Removes the functions that no entry point or export calls.",
        ["eliminate-dead-functions"],
        ["unused.function"];
    INLINE "inline" calls::inline::run,
        "Puts a function's body in place of its calls, where that is no larger or the function is small. Early returns become breaks.",
        ["inline-entry-points-exhaustive", "inline-entry-points-opaque"],
        ["inline.call"];
    MERGE_RETURNS "merge-return" calls::returns::run,
        "Leaves each function with one return. Not part of -O or -Os, where the inliner does this as it needs to.",
        [],
        ["returns.merge"];
    SIGNATURES "signatures" calls::signatures::run,
        "Drops unused parameters and results, and passes values in place of pointers to locals.",
        [],
        ["signatures.unused-result", "signatures.unused-parameter", "signatures.fixed-argument", "signatures.by-value"];
    MERGE_FUNCTIONS "merge-functions" calls::merge::run,
        "Makes functions with the same body one.",
        [],
        ["merge.function"];
    LOCALIZE "localize" locals::localize::run,
        "Makes Private variables local, and builds up in a local the outputs that are written piece by piece.",
        ["private-to-local"],
        ["localize.private", "localize.unread", "localize.output"];
    SPLIT "split-aggregates" locals::split::run,
        "Gives each member of a local struct or array its own variable.",
        ["scalar-replacement"],
        ["split.aggregate"];
    PROMOTE "promote-locals" locals::promote::run,
        "Turns local variables into SSA values.",
        ["ssa-rewrite", "convert-local-access-chains", "eliminate-local-single-block", "eliminate-local-single-store", "eliminate-local-multi-store"],
        ["promote.local"];
    SIMPLIFY "simplify" simplify::run,
        "Folds constants and applies the peephole rules.",
        ["simplify-instructions", "combine-access-chains", "eliminate-insert-extract", "strength-reduction"],
        [];
    DEAD_LANES "dead-lanes" dead_lanes::run,
        "Stops computing the lanes of vectors, and the members of aggregates, that nothing reads.",
        ["vector-dce", "eliminate-dead-inserts"],
        ["dead-lanes.unread"];
    REASSOCIATE "reassociate" algebra::run,
        "For speed, arranges a shader's float expressions so that they cost least: matrix chains, scalar factors, sums and quotients.",
        [],
        ["algebra.matrix-chain", "algebra.defer-scale", "algebra.reflect", "algebra.reciprocal", "algebra.regroup"];
    VECTORIZE "vectorize" simplify::vectorize,
        "Makes one vector operation of scalar ones, where that leaves fewer instructions.",
        [],
        [];
    FUSE "fuse" simplify::fuse,
        "Applies the peephole rules that would hide patterns from the others, such as fusing a product with a sum.",
        [],
        [];
    COPIES "copy-arrays" locals::copies::run,
        "Reads a local array from the read-only memory that it copies, or gives it its constant as an initializer.",
        ["copy-propagate-arrays"],
        ["copies.constant", "copies.array"];
    NARROW_LOADS "narrow-loads" narrow_loads::run,
        "Loads only the members of a struct or an array that are used.",
        ["reduce-load-size"],
        ["narrow.load"];
    PROPAGATE "propagate" propagate::run,
        "Finds the values that are constant on every path that can be taken, through phis and loops.",
        ["ccp"],
        ["propagate.constant"];
    REDUNDANCY "redundancy" redundancy::run,
        "Reuses values that were computed, loaded or stored before.",
        ["redundancy-elimination", "local-redundancy-elimination"],
        ["redundancy.value", "redundancy.load", "redundancy.member-load", "redundancy.store"];
    DEAD_STORES "dead-stores" dead_stores::run,
        "Removes stores that nothing can read.",
        [],
        ["dead-stores.unread"];
    CLEAN_FLOW "clean-flow" flow::clean::run,
        "Folds known branches, skips empty blocks, joins blocks, and removes constructs that choose or repeat nothing.",
        ["cfg-cleanup", "eliminate-dead-branches", "merge-blocks"],
        ["flow.negated-condition", "flow.known-branch", "flow.switch-cases", "flow.empty-block", "flow.join-blocks", "flow.one-way-selection", "flow.one-trip-loop"];
    SHARE "share-arms" flow::share::run,
        "Does once, before or after a branch, what all its arms do.",
        [],
        ["share.hoist", "share.sink"];
    SINK "sink" flow::sink::run,
        "Moves work into the one arm of a branch that needs it.",
        ["code-sink"],
        ["sink.into-arm"];
    IF_CONVERT "if-convert" flow::select::run,
        "Replaces a branch that has cheap, harmless arms with selects.",
        ["if-conversion"],
        ["select.branch"];
    UNROLL "unroll" loops::unroll::run,
        "Unrolls loops with a known number of trips: those that get smaller and, for speed, those marked Unroll.",
        ["loop-unroll"],
        ["loops.unroll"];
    HOIST "hoist-invariants" loops::hoist::run,
        "Moves what is the same on every trip to before the loop.",
        ["loop-invariant-code-motion"],
        ["loops.invariant"];
    FILL_LOOPS "fill-loops" loops::fill::run,
        "For speed, makes a loop of a store that fills or copies a huge array.",
        [],
        ["loops.fill"];
    IDLE_LOOPS "idle-loops" loops::idle::run,
        "Removes loops that have no effect and whose values nothing uses.",
        [],
        ["loops.idle"];
    PORTABLE "portable" portable::run,
        "Arranges loops, pointers and transposes so that SPIRV-Cross and naga translate them rightly.",
        [],
        ["portable.scope", "portable.increment", "portable.phi-order", "portable.transposed"];
    DEAD_CODE "dead-code" dead_code::run,
        "Removes instructions whose results and effects nothing needs.",
        ["eliminate-dead-code-aggressive"],
        ["dead-code.unused"];
    UNUSED_GLOBALS "unused-globals" globals::unused::run,
        "Removes the variables, types, constants, imports and functions that nothing needs.",
        ["eliminate-dead-code-aggressive"],
        ["unused.global"];
    UNUSED_CONSTANTS "unused-constants" globals::unnamed::constants,
        "Removes the constants that nothing names, and nothing else. Not part of -O or -Os, where unused-globals does this.",
        ["eliminate-dead-const"],
        ["unused.constant"];
    UNUSED_VARIABLES "unused-variables" globals::unnamed::variables,
        "Removes the module's variables that no instruction and no entry point names. Not part of -O or -Os.",
        ["eliminate-dead-variables"],
        ["unused.variable"];
    UNUSED_INTERFACE "unused-interface" globals::unused::interface,
        "Takes the variables that nothing needs off the entry points' lists, but keeps them. Not part of -O or -Os.",
        ["remove-unused-interface-variables"],
        ["unused.interface"];
    CAPABILITIES "trim-capabilities" globals::capabilities::run,
        "Removes capabilities that nothing uses, and the extensions that only they needed.",
        [],
        ["capabilities.unused"];
    ENTRY "entry" globals::entry::keep,
        "Removes every entry point but the one that its flag names. Not part of -O or -Os.",
        [],
        ["entry.other"];
    WRAP_KILL "wrap-opkill" calls::wrap_kill::run,
        "Moves the kills that a continue construct can reach into functions of their own, so that the rest can be inlined. Not part of -O or -Os.",
        [],
        ["wrap.kill"];
    UNROLL_PARTIAL "loop-unroll-partial" loops::partial::run,
        "Does as many trips as its flag says on each way round a loop that is marked Unroll. Not part of -O or -Os.",
        [],
        ["loops.partial"];
    UNSWITCH "loop-unswitch" loops::unswitch::run,
        "Takes a uniform branch out of a loop, with a copy of the loop for each way. Not part of -O or -Os.",
        [],
        ["loops.unswitch"];
    DEAD_MEMBERS "eliminate-dead-members" layout::dead_members::run,
        "Removes the members of structs that nothing reads. The rest keep their offsets. Not part of -O or -Os.",
        [],
        ["members.unread"];
    DEAD_INPUTS "eliminate-dead-input-components" layout::dead_inputs::run,
        "Cuts the unread ends off a vertex shader's input arrays and structs. Not part of -O or -Os.",
        [],
        ["inputs.trailing"];
    PACK_STRUCT "struct-packing" layout::packing::run,
        "Gives the members of the struct that its flag names the lowest offsets that a rule allows. Not part of -O or -Os.",
        [],
        ["packing.offsets"];
    RELAX "relax-float-ops" precision::relax::run,
        "Decorates every operation on 32-bit floats with RelaxedPrecision. Not part of -O or -Os.",
        [],
        ["precision.relax"];
    HALF "convert-relaxed-to-half" precision::half::run,
        "Does RelaxedPrecision arithmetic in 16-bit floats, and drops the decoration. Not part of -O or -Os.",
        [],
        ["precision.half"];
    ROBUST "graphics-robust-access" device::robust::run,
        "Clamps the indices of access chains to their arrays, matrices and vectors. Not part of -O or -Os.",
        [],
        ["robust.clamp"];
    SPREAD_VOLATILE "spread-volatile-semantics" device::volatile::run,
        "Makes volatile the built-ins that may change while a stage runs. Not part of -O or -Os.",
        [],
        ["volatile.built-in"];
    MEMORY_MODEL "upgrade-memory-model" device::memory_model::run,
        "Moves a shader from the GLSL450 memory model to Vulkan's. Not part of -O or -Os.",
        [],
        ["memory-model.upgrade"];
    RECONVERGENCE "modify-maximal-reconvergence" device::reconvergence::run,
        "Adds or removes the execution mode MaximallyReconvergesKHR, as its flag says. Not part of -O or -Os.",
        [],
        ["reconvergence.mode"];
    AMD "amd-ext-to-khr" device::amd::run,
        "Replaces AMD's ballot, three-operand and GCN instructions with ones that every vendor has. Not part of -O or -Os.",
        [],
        ["amd.replace"];
    STAGE_OPCODES "replace-invalid-opcode" device::stage_opcodes::run,
        "Replaces the derivatives and barriers that the module's stage cannot run, with a warning. Not part of -O or -Os.",
        [],
        ["stage.invalid-opcode"];
    FORWARD_REFERENCES "fix-opextinst-opcodes" globals::forward_references::run,
        "Gives OpExtInstWithForwardRefsKHR to just those non-semantic instructions that name a later one. Part of --legalize-hlsl.",
        [],
        ["extended.forward"];
    CANONICAL_IDS "canonicalize-ids" globals::canonical_ids::run,
        "Numbers the ids by what they stand for, so that a set of modules compresses better. Not part of -O or -Os.",
        [],
        [];
    FIX_TYPES "fix-storage-class" hlsl::types::run,
        "Gives each pointer the storage class and the type of what it is made from, and converts what is loaded or stored. Part of --legalize-hlsl.",
        [],
        ["hlsl.type"];
    HLSL_STATICS "localize-resources" hlsl::entry_points::localize_resources,
        "Gives each entry point a local for a Private variable that holds resources. Part of --legalize-hlsl.",
        [],
        ["hlsl.static"];
    HLSL_RESOURCES "trace-resources" hlsl::handles::run,
        "Brings each use of a resource to its variable, through aggregates, texel pointers, and phis that choose nothing. Part of --legalize-hlsl.",
        ["simplify-instructions"],
        ["hlsl.resource"];
    INTERPOLANTS "interpolate-fixup" hlsl::operands::interpolants,
        "Hands each interpolation function the input variable in place of its value. Part of --legalize-hlsl.",
        [],
        ["hlsl.interpolant"];
    CONST_OFFSETS "const-offsets" hlsl::operands::offsets,
        "Makes each Offset that is a constant a ConstOffset. Part of --legalize-hlsl.",
        ["simplify-instructions"],
        ["hlsl.offset"];
    HLSL_UNROLL "unroll-to-legalize" hlsl::obstacles::unroll,
        "Unrolls the loops around what is not legal yet, however large they get. Part of --legalize-hlsl.",
        [],
        ["hlsl.unroll"];
    COPY_ARGUMENTS "fix-func-call-param" hlsl::arguments::copy_members,
        "Passes a member of a variable to a function through a local of its own. Part of --legalize-hlsl.",
        [],
        ["hlsl.argument"];
    INTERLOCK "join-interlocks" hlsl::interlock::run,
        "Makes a fragment shader's critical sections one, outside every branch and loop. Part of --legalize-hlsl.",
        [],
        ["hlsl.interlock"];
    HLSL_INTERFACES "separate-interfaces" hlsl::entry_points::separate_interfaces,
        "Takes what is for another entry point off each one's list. Part of --legalize-hlsl.",
        ["remove-unused-interface-variables"],
        ["hlsl.interface"];
    HLSL_REPORT "require-legal-hlsl" hlsl::obstacles::report,
        "Fails, with the source line and the reason, if anything that legalization should remove is left. Part of --legalize-hlsl.",
        [],
        [];
    ALLOW_INLINING "remove-dont-inline" hlsl::arguments::allow_inlining,
        "Takes DontInline off every function. Not part of -O or -Os.",
        [],
        ["hlsl.dont-inline"];
    FLATTEN_DESCRIPTORS "legalize-multidim-array" resources::flatten::run,
        "Makes an array of arrays of descriptors one array. Part of --legalize-hlsl.",
        [],
        ["descriptors.flatten"];
    SPLIT_DESCRIPTORS "descriptor-scalar-replacement" resources::scalarize::arrays_and_structs,
        "Gives each descriptor of an array or a struct a variable and a binding. Not part of -O or -Os.",
        [],
        ["descriptors.split"];
    SPLIT_DESCRIPTOR_ARRAYS "descriptor-array-scalar-replacement" resources::scalarize::arrays,
        "Gives each element of an array of descriptors a variable and a binding. Not part of -O or -Os.",
        [],
        ["descriptors.split-array"];
    SPLIT_DESCRIPTOR_STRUCTS "descriptor-composite-scalar-replacement" resources::scalarize::structs,
        "Gives each member of a struct of descriptors a variable and a binding. Part of --legalize-hlsl.",
        [],
        ["descriptors.split-struct"];
    SWITCH_ON_INDEX "replace-desc-array-access-using-var-index" resources::switch_on_index::run,
        "Replaces an access to an array of descriptors by a value with a switch on that value. Not part of -O or -Os.",
        [],
        ["descriptors.switch"];
    SPLIT_SAMPLERS "split-combined-image-sampler" resources::split_samplers::run,
        "Makes each combined image sampler an image and a sampler with the same binding. Not part of -O or -Os.",
        [],
        ["descriptors.split-sampler"];
    COMBINE_SAMPLERS "convert-to-sampled-image" resources::combine::run,
        "Makes the images at the bindings that its flag lists combined image samplers. Not part of -O or -Os.",
        [],
        ["descriptors.combine"];
    RESOLVE_BINDINGS "resolve-binding-conflicts" resources::bindings::resolve_conflicts,
        "Moves bindings up until no entry point uses two descriptors with the same one. Not part of -O or -Os.",
        [],
        ["descriptors.conflict"];
    SWITCH_SET "switch-descriptorset" resources::bindings::switch_set,
        "Moves the descriptors of one set to another, as its flag says. Not part of -O or -Os.",
        [],
        ["descriptors.set"];
    WEBGPU_FREEZE "freeze-sizes" webgpu::constants::freeze_declared,
        "Freezes the specialization constants that a size, an initializer or a constant operand depends on. Part of --for-webgpu.",
        [],
        ["webgpu.frozen"];
    WEBGPU_CONSTANTS "compute-spec-constants" webgpu::constants::spell_out,
        "Computes in the code what is derived from specialization constants, and states the workgroup's size in numbers. Part of --for-webgpu.",
        [],
        ["webgpu.derived", "webgpu.workgroup-size"];
    WEBGPU_VARYINGS "plain-varyings" webgpu::varyings::run,
        "Leaves only the built-ins that WGSL has, and scalars and vectors at locations. Part of --for-webgpu.",
        [],
        ["webgpu.base", "webgpu.point-size", "webgpu.unsigned", "webgpu.varying", "webgpu.flat"];
    WEBGPU_INSTRUCTIONS "plain-instructions" webgpu::instructions::run,
        "Replaces input attachments, logical copies and the newer forms of discard. Part of --for-webgpu.",
        [],
        ["webgpu.attachment", "webgpu.logical-copy", "webgpu.discard"];
    WEBGPU_BINDINGS "separate-bindings" webgpu::bindings::run,
        "Moves a descriptor that shares its binding up by a fixed distance, and lets every buffer be read. Part of --for-webgpu.",
        [],
        ["webgpu.binding", "webgpu.readable"];
    WEBGPU_GAPS "warn-of-webgpu-gaps" webgpu::gaps::warn,
        "Warns of what the module needs and WebGPU lacks. Part of --for-webgpu.",
        [],
        [];
    SET_DEFAULTS "set-spec-const-default-value" globals::specialize::set_defaults,
        "Gives specialization constants the defaults that its flag lists. Not part of -O or -Os.",
        [],
        ["specialize.default"];
    FREEZE "freeze-spec-const" globals::specialize::freeze,
        "Makes specialization constants ordinary ones: all, or those that its flag lists. Not part of -O or -Os.",
        [],
        ["specialize.freeze"];
    FOLD_SPEC "fold-spec-constants" globals::specialize::fold_operations,
        "Folds the specialization operations and composites that depend on no specialization constant.",
        ["fold-spec-const-op-composite"],
        ["specialize.fold"];
    STRIP_DEBUG "strip-debug" globals::strip::debug,
        "Removes names, sources, lines and debug information. Not part of -O or -Os.",
        [],
        [];
    STRIP_NON_SEMANTIC "strip-nonsemantic" globals::strip::non_semantic,
        "Removes non-semantic instructions and reflection decorations. Not part of -O or -Os.",
        ["strip-reflect"],
        [];
    COMPACT_IDS "compact-ids" globals::strip::compact_ids,
        "Numbers the ids from 1, with no gaps, when the module is written.",
        [],
        [];
}

/// Out of memory and into values, which is all that later passes can reason about.
const TO_VALUES: Step = Step::Group(&[SPLIT, PROMOTE]);

/// Each of these makes work for the others. A function that has not changed is skipped, so a quiet round is cheap.
const SETTLE: Step = Step::Repeat(4, &[TO_VALUES, REDUNDANCY, SIMPLIFY, DEAD_CODE, CLEAN_FLOW, SHARE, IF_CONVERT]);

/// These find nothing new in a function that has only lost dead code.
pub(super) const BLIND_TO_DEAD_CODE: [Step; 3] = [REDUNDANCY, SIMPLIFY, PROPAGATE];

/// `-O` and `-Os` run the same passes, which weigh their choices by the goal.
pub static PIPELINE: &[Step] = &[
    LEGALIZE,
    UNUSED_FUNCTIONS,
    FOLD_SPEC,
    LOCALIZE,
    // The inliner should weigh what a function really does, with its arguments as values.
    TO_VALUES,
    Step::Repeat(2, &[Step::Then(&SIGNATURES, &[TO_VALUES])]),
    CLEAN_FLOW,
    // Inlining can leave a Private variable with one function that uses it.
    Step::Then(&INLINE, &[LOCALIZE]),
    SETTLE,
    // What was too large to inline, or needed a parameter, may not be any more.
    Step::Then(&Step::Group(&[MERGE_FUNCTIONS, SIGNATURES, INLINE]), &[LOCALIZE, SETTLE]),
    // Unrolling an outer loop can settle the bounds of an inner one.
    Step::Repeat(4, &[Step::Then(&Step::Group(&[PROPAGATE, IDLE_LOOPS, UNROLL]), &[CLEAN_FLOW, SETTLE])]),
    // Last among the moves, since it takes code out of the arms and loops that the others look at.
    Step::Then(&Step::Group(&[DEAD_STORES, COPIES, NARROW_LOADS, HOIST]), &[SETTLE]),
    // After hoisting, which shows what each loop leaves unchanged.
    Step::Then(&REASSOCIATE, &[SIMPLIFY, REDUNDANCY, DEAD_CODE, HOIST]),
    DEAD_LANES,
    VECTORIZE,
    SIMPLIFY,
    REDUNDANCY,
    // A fused operation hides its parts from the rules.
    FUSE,
    DEAD_CODE,
    // After the rules, which do not look across blocks.
    SINK,
    FILL_LOOPS,
    // After everything that moves or merges code, which would undo it.
    Step::Then(&PORTABLE, &[DEAD_CODE]),
    UNUSED_GLOBALS,
    CAPABILITIES,
    COMPACT_IDS,
];

/// Each of these makes work for the others, and a constant may be needed at any depth, so they run until they rest.
const TRACE_RESOURCES: Step = Step::Repeat(
    u8::MAX,
    &[
        INLINE,
        LOCALIZE,
        HLSL_STATICS,
        // Before anything asks which memory a pointer leads to.
        FIX_TYPES,
        HLSL_RESOURCES,
        INTERPOLANTS,
        TO_VALUES,
        // A pointer that was kept in a local now stands where another type was expected.
        FIX_TYPES,
        PROPAGATE,
        SIMPLIFY,
        DEAD_CODE,
        CLEAN_FLOW,
        COPIES,
        UNROLL,
    ],
);

/// `--legalize-hlsl`, which runs these with [`Argument::Legalize`].
pub static LEGALIZE_HLSL: &[Step] = &[
    UNUSED_FUNCTIONS,
    FOLD_SPEC,
    Step::Repeat(u8::MAX, &[TRACE_RESOURCES, UNUSED_FUNCTIONS, HLSL_UNROLL]),
    CONST_OFFSETS,
    COPY_ARGUMENTS,
    INTERLOCK,
    SPLIT_DESCRIPTOR_STRUCTS,
    FLATTEN_DESCRIPTORS,
    HLSL_INTERFACES,
    UNUSED_GLOBALS,
    FORWARD_REFERENCES,
    HLSL_REPORT,
];

/// `--for-webgpu`.
pub static FOR_WEBGPU: &[Step] = &[
    STRIP_NON_SEMANTIC,
    // What nothing uses needs no repair, and no warning.
    DEAD_CODE,
    UNUSED_GLOBALS,
    WEBGPU_FREEZE,
    FOLD_SPEC,
    WEBGPU_CONSTANTS,
    Step::Then(&WEBGPU_VARYINGS, &[LOCALIZE, TO_VALUES]),
    WEBGPU_INSTRUCTIONS,
    CONST_OFFSETS,
    SPLIT_SAMPLERS,
    DEAD_CODE,
    UNUSED_GLOBALS,
    CAPABILITIES,
    WEBGPU_BINDINGS,
    WEBGPU_GAPS,
];

/// The passes of spirv-opt that nothing here does the job of.
pub static UNSUPPORTED: &[&str] =
    &["convert-to-untyped", "loop-fission", "loop-fusion", "loop-peeling", "loop-peeling-threshold", "workaround-1209"];
