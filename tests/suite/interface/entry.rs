use super::{fixture, text};
use crate::support::Scratch;

#[test]
fn one_entry_point_stays_with_only_what_it_needs() {
    let scratch = Scratch::new();
    scratch.write("a.spvasm", fixture("lit.vert"));
    scratch.spvlab("link a.spvasm shader.spv -o both.spv").ok();
    for (stage, original) in [("Vertex", "a.spvasm"), ("fragment", "shader.spv")] {
        scratch.spvlab(&format!("opt --entry main:{stage} both.spv -o one.spv")).ok();
        let [kept, wanted] = ["one.spv", original].map(|file| scratch.spvlab(&format!("reflect {file}")).ok().text());
        assert_eq!(kept, wanted);
        scratch.spvlab(&format!("check {original} one.spv")).ok();
    }
    let options = spvlab::OptimizeOptions::from_flags(["-O", "--entry=main:Vertex"]).unwrap();
    let code = text(&spvlab::optimize(&scratch.read("both.spv"), &options).unwrap().binary);
    assert_eq!([code.matches("OpFunctionEnd").count(), code.matches("OpExecutionMode").count()], [1, 0]);

    scratch.spvlab("opt --entry main both.spv -o one.spv").expect(1, "it has `main:Vertex`, `main:Fragment`");
    scratch.spvlab("opt --entry mai shader.spv -o one.spv").expect(1, "no entry point called `mai`");
    scratch.spvlab("opt --entry main --entry main shader.spv -o one.spv").expect(2, "give it once");
    scratch.spvlab("opt --entry main shader.spv -o one.spv").ok();
}
