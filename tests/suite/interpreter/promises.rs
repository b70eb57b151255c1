//! What a device would get wrong although the outputs agree: broken promises, and events lost, gained or moved.

use spvlab::{CheckOptions, Verdict};

use super::Kind::{Compute, Function};
use super::{Kind, module};

/// What `check` says that the second does wrong, or `None` if it finds no difference.
#[track_caller]
fn complaint(before: &str, after: &str) -> Option<String> {
    let options = CheckOptions::from_flags(["--max-steps=100000"]).unwrap();
    let comparison = spvlab::check(before, after, &options).unwrap_or_else(|error| panic!("{error}"));
    assert_ne!(comparison.verdict, Verdict::CannotExecute, "{comparison}");
    (comparison.verdict == Verdict::Different).then(|| comparison.to_string())
}

#[track_caller]
pub fn caught(before: &str, after: &str, words: &str) {
    allowed(before, before);
    allowed(after, after);
    let complaint = complaint(before, after).expect("no difference was found");
    assert!(complaint.contains(words), "{complaint}");
}

#[track_caller]
pub fn allowed(before: &str, after: &str) {
    assert_eq!(complaint(before, after), None);
}

fn compute(body: &str) -> String {
    module(Compute, body)
}

/// In the Vulkan memory model, with a release and an acquire on `%other`.
fn ordered(body: &str) -> String {
    let constants =
        "!%family = OpConstant %uint 5  %release = OpConstant %uint 0x44  %acquire = OpConstant %uint 0x42\n";
    let body = body.replace("RELEASE", "OpAtomicStore %other %family %release %u1");
    let body = body.replace("ACQUIRE", "%flag = OpAtomicLoad %uint %other %family %acquire");
    let text = compute(&(constants.to_owned() + &body)).replace("Logical GLSL450", "Logical Vulkan");
    "OpCapability VulkanMemoryModel ".to_owned() + &text
}

/// Odd invocations run one arm, and even ones the other. Each gives a number, which is `%r` afterwards.
fn diverging(odd: &str, even: &str) -> String {
    format!(
        "%bit = OpBitwiseAnd %uint %me %u1  %c = OpIEqual %bool %bit %u1
        OpSelectionMerge %end None  OpBranchConditional %c %odd %even
        %odd = OpLabel  {odd}  OpBranch %end  %even = OpLabel  {even}  OpBranch %end
        %end = OpLabel  %r = OpPhi %uint %x %odd %y %even"
    )
}

/// `%b` is two buffers, and `%r` is stored.
fn with_two_buffers(body: &str) -> String {
    let text = compute(&format!("{body}\nOpStore %mine %r"))
        .replace("%other = OpAccessChain %item %b %u0 %me", "")
        .replace(
            "%b = OpVariable %buffer",
            "%blocks = OpTypeArray %block %u2  %buffers = OpTypePointer StorageBuffer %blocks  %b = OpVariable %buffers",
        );
    "OpCapability ShaderNonUniform ".to_owned() + &text
}

#[test]
fn a_descriptor_may_diverge_only_with_non_uniform() {
    let read = |to: &str| format!("%p{to} = OpAccessChain %item %b %bit %u0 %u0  %{to} = OpLoad %uint %p{to}");
    let in_arms = with_two_buffers(&diverging(&read("x"), &read("y")));
    let hoisted = |note: &str| with_two_buffers(&format!("{note}\n%bit = OpBitwiseAnd %uint %me %u1  {}", read("r")));
    let [bare, marked, on_index] = ["", "@OpDecorate %pr NonUniform", "@OpDecorate %bit NonUniform"].map(hoisted);
    caught(&in_arms, &bare, "without NonUniform");
    caught(&marked, &bare, "without NonUniform");
    caught(&on_index, &bare, "without NonUniform");
    caught(&marked, &on_index, "lacks the NonUniform of its source");
    allowed(&in_arms, &marked);
    allowed(&bare, &on_index);
}

#[test]
fn each_turn_of_a_loop_may_have_its_own_descriptor() {
    let looped = with_two_buffers(
        "OpBranch %head  %head = OpLabel  %i = OpPhi %uint %u0 %start %next %head
        %p = OpAccessChain %item %b %i %u0 %u0  %r = OpLoad %uint %p
        %next = OpIAdd %uint %i %u1  %more = OpULessThan %bool %next %u2
        OpLoopMerge %end %head None  OpBranchConditional %more %head %end  %end = OpLabel",
    );
    allowed(&with_two_buffers("%p = OpAccessChain %item %b %u1 %u0 %u0  %r = OpLoad %uint %p"), &looped);
}

#[test]
fn uniform_holds_only_among_those_that_run_together() {
    let arms = diverging("%x = OpIAdd %uint %bit %u1", "%y = OpIAdd %uint %bit %u1");
    let marked = |note: &str| compute(&format!("{note}\n{arms}  OpStore %mine %r"));
    allowed(&marked(""), &marked("@OpDecorate %x Uniform  OpDecorate %y Uniform"));
    caught(&marked(""), &marked("@OpDecorate %r Uniform"), "decorated Uniform");
    caught(&marked(""), &marked("@OpDecorateId %r UniformId %u2"), "decorated Uniform");
    allowed(&marked(""), &marked("@OpDecorateId %r UniformId %u4"));
}

#[test]
fn non_writable_memory_is_not_written() {
    let local = "!%local = OpTypePointer Function %uint";
    let table = |declaration: &str| {
        let text = compute(&format!("@OpDecorate %t NonWritable\n{local}\n%v = OpLoad %uint %t  OpStore %mine %v"));
        text.replace("%me = OpLoad", &format!("{declaration}  %me = OpLoad"))
    };
    let initialized = table("%t = OpVariable %local Function %u3");
    caught(&initialized, &table("%t = OpVariable %local Function  OpStore %t %u3"), "declares NonWritable");

    let copy = "@OpDecorate %b NonWritable\n%v = OpLoad %uint %other  OpStore %mine %v";
    caught(&compute(copy), &compute(&format!("{copy}  OpStore %other %v")), "declares NonWritable");
    let member = "@OpMemberDecorate %block 0 NonWritable\n%v = OpLoad %uint %other";
    caught(&compute(member), &compute(&format!("{member}  OpStore %other %v")), "declares NonWritable");
}

#[test]
fn a_promise_not_to_wrap_is_kept_and_may_be_relied_on() {
    const UINT: Kind = Function("%uint");
    let promised = |promise: &str, code: &str| module(UINT, &format!("@OpDecorate %r {promise}\n{code}"));
    for op in ["IAdd", "ISub", "IMul", "ShiftLeftLogical"] {
        let code = format!("!%most = OpConstant %uint 31\n%z = OpBitwiseAnd %uint %y %most  %r = Op{op} %uint %x %z");
        for promise in ["NoSignedWrap", "NoUnsignedWrap"] {
            caught(&module(UINT, &code), &promised(promise, &code), "overflows");
            allowed(&promised(promise, &code), &module(UINT, &code));
        }
    }
    let small = "%z = OpBitwiseAnd %uint %x %u3  %r = OpIMul %uint %z %z";
    allowed(&module(UINT, small), &promised("NoSignedWrap", small));
    let halved = module(UINT, "@OpDecorate %d NoUnsignedWrap\n%d = OpIMul %uint %x %u2  %r = OpUDiv %uint %d %u2");
    allowed(&halved, &module(UINT, "%r = OpCopyObject %uint %x"));

    let lanes = |last: &str| {
        let code = "%s = OpIMul %uvec3 %v %v  %r = OpCompositeExtract %uint %s 0";
        let vector = format!("%z = OpBitwiseAnd %uint %x %u3  %v = OpCompositeConstruct %uvec3 %z %z {last}");
        module(UINT, &format!("@OpDecorate %s NoSignedWrap\n!%any = OpUndef %uint\n{vector}  {code}"))
    };
    caught(&lanes("%u1"), &lanes("%any"), "may overflow");
}

#[test]
fn volatile_accesses_keep_their_number_and_order() {
    let (first, second) = ("%v = OpLoad %uint %mine Volatile", "%w = OpLoad %uint %other Volatile");
    let both = compute(&format!("{first}  {second}"));
    caught(&both, &compute(first), "comes to its end");
    caught(&compute(first), &both, "comes to a volatile read of 4 bytes at 0 in `b`");
    caught(&both, &compute(&format!("{second}  {first}")), "check.events");
    allowed(&both, &compute(&format!("{first}  %unused = OpLoad %uint %other  {second}")));

    let copy = |masks: &str| compute(&format!("OpCopyMemory %mine %other {masks}"));
    allowed(&copy("None Volatile"), &compute(&format!("{second}  OpStore %mine %w")));
    caught(&copy("None Volatile"), &copy("Volatile None"), "volatile write");
    for note in ["OpDecorate %b Volatile", "OpMemberDecorate %block 0 Volatile"] {
        caught(&compute(&format!("@{note}\n%w = OpLoad %uint %other")), &compute(&format!("@{note}")), "volatile read");
    }
}

#[test]
fn memory_is_volatile_through_a_parameter_too() {
    let callee = "%takes = OpTypeFunction %void %item  %read = OpFunction %void None %takes
        %p = OpFunctionParameter %item  %top = OpLabel  %v = OpLoad %uint %p  OpReturn  OpFunctionEnd";
    let called = |note: &str| {
        let (signature, function) = callee.split_at(callee.find("%read").unwrap());
        let text = compute(&format!("@{note}\n!{signature}\n%none = OpFunctionCall %void %read %other"));
        format!("OpCapability VariablePointers  {text}  {function}")
    };
    let inlined = |note: &str| compute(&format!("@{note}\n%v = OpLoad %uint %other"));
    let [on_variable, on_parameter] = ["OpDecorate %b Volatile", "OpDecorate %p Volatile"];
    allowed(&called(on_variable), &inlined(on_variable));
    allowed(&called(on_parameter), &inlined(on_variable));
    caught(&called(on_parameter), &inlined(""), "volatile read");
}

#[test]
fn atomics_and_barriers_keep_their_number_and_order() {
    let semantics = "!%shared_memory = OpConstant %uint 0x108  %buffers = OpConstant %uint 0x48\n";
    let with = |code: &[&str]| compute(&(semantics.to_owned() + &code.join(" ")));
    let (atomic, fence) = ("%v = OpAtomicOr %uint %mine %u1 %u0 %u0", "OpMemoryBarrier %u2 %shared_memory");
    let barrier = "OpControlBarrier %u2 %u2 %shared_memory";
    caught(&with(&[atomic]), &with(&[]), "an atomic update");
    caught(&with(&[atomic]), &with(&["%v = OpAtomicOr %uint %mine %u2 %u0 %u0"]), "scope Workgroup");
    allowed(&with(&[atomic]), &with(&["%v = OpAtomicIAdd %uint %mine %u1 %u0 %u0"]));
    caught(&with(&[atomic, fence]), &with(&[fence, atomic]), "OpMemoryBarrier");
    caught(&with(&[barrier, barrier]), &with(&[barrier]), "OpControlBarrier");
    caught(&with(&["OpMemoryBarrier %u2 %buffers"]), &with(&[fence]), "semantics 0x108");
}

#[test]
fn a_release_publishes_the_same_writes() {
    let twice = ordered("OpStore %mine %u3  OpStore %mine %u3 NonPrivatePointer  RELEASE");
    allowed(&twice, &ordered("OpStore %mine %u3 NonPrivatePointer  RELEASE"));
    caught(&twice, &ordered("OpStore %mine %u3  RELEASE"), "releases memory without a coherent write");
    caught(&twice, &ordered("RELEASE  OpStore %mine %u3 NonPrivatePointer"), "releases memory without");
}

#[test]
fn a_read_after_an_acquire_sees_what_another_shader_wrote() {
    let read = |to: &str| format!("%{to} = OpLoad %uint %data NonPrivatePointer");
    let with = |code: String| {
        ordered(&format!("%at = OpIAdd %uint %me %u4  %data = OpAccessChain %item %b %u0 %at  {} {code}", read("v")))
    };
    let once = with("ACQUIRE  OpStore %mine %v".into());
    caught(&with(format!("ACQUIRE  {}  OpStore %mine %w", read("w"))), &once, "misses another shader's write");
    allowed(&with(format!("ACQUIRE  {}  OpStore %mine %v", read("w"))), &once);
}

#[test]
fn a_wait_for_another_shader_ends() {
    let waiting = |value: &str| {
        ordered(&format!(
            "RELEASE  OpBranch %head  %head = OpLabel  ACQUIRE  %more = OpINotEqual %bool %flag %u3
            OpLoopMerge %end %head None  OpBranchConditional %more %head %end  %end = OpLabel  OpStore %mine {value}"
        ))
    };
    caught(&waiting("%u1"), &waiting("%u2"), "a.items[0] is 1");
}

#[test]
fn a_lookup_table_stays_a_constant() {
    let function = |table: &str| {
        let code = format!("%copy = OpIAdd %uint %u2 %u2  %r = OpBitwiseFunctionINTEL %uint %x %y %u0 {table}");
        let extension = "OpCapability TernaryBitwiseFunctionINTEL  OpExtension \"SPV_INTEL_ternary_bitwise_function\"";
        module(Function("%uint"), &code).replace("%std =", &format!("{extension}  %std ="))
    };
    allowed(&function("%u4"), &module(Function("%uint"), "%n = OpNot %uint %x  %r = OpBitwiseAnd %uint %n %y"));
    caught(&function("%u4"), &function("%copy"), "must be a constant");
}
