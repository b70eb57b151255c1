//! Runs the examples of README.md, docs/ and `--help`.
//!
//! In a page, each line of an `sh` block that calls `spvlab` must exit 0, or as its `# exits N` comment says. In a
//! `console` block such lines start with `$ `, and what follows them is their output, in which a line of `...`
//! stands for any text. A block tagged `file=NAME` is a file for the page's later commands. Any other module that a
//! command reads is the one of that name in tests/fixtures, or the test shader. Rust blocks are doc tests.

use std::fs;
use std::path::PathBuf;

use crate::support::{Ran, SHADER, Scratch, bytes, files, root, words};

fn pages() -> Vec<PathBuf> {
    let top = fs::read_dir(root()).unwrap().map(|entry| entry.unwrap().path());
    top.filter(|path| path.extension() == Some("md".as_ref())).chain(files(&root().join("docs"), "md")).collect()
}

/// Each fenced block's tag line and contents.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap_or((block, "")))
}

fn fixture(stem: &str) -> String {
    fs::read_to_string(root().join(format!("tests/fixtures/{stem}.spvasm"))).unwrap_or(SHADER.into())
}

/// Runs a line, if it is about this command and not about installing it.
fn run(scratch: &Scratch, origin: &str, line: &str) -> Option<Ran> {
    let line = line.replace("npx spvlab ", "spvlab ");
    if !line.starts_with("spvlab ") && !line.contains("| spvlab ") && !line.contains("(spvlab ") {
        return None;
    }
    let words_of_line: Vec<&str> = line.split_whitespace().collect();
    let inputs = words_of_line.windows(2).filter(|pair| pair[0] != "-o").map(|pair| pair[1]);
    for word in inputs.filter(|word| !scratch.path(word).exists()) {
        match word.trim_end_matches('/').rsplit_once('.') {
            // An example must not reach outside the scratch folder.
            _ if word.starts_with(['/', '.']) => {}
            Some((stem, "spvasm")) => scratch.write(word, fixture(stem)),
            Some((stem, "spv")) => scratch.write(word, bytes(&words(&fixture(stem)))),
            None if word.starts_with("shaders") => scratch.write("shaders/shader.spv", scratch.read("shader.spv")),
            _ => {}
        }
    }
    let status = line.split_once("# exits ").map_or(0, |(_, status)| status[..1].parse().unwrap());
    let ran = scratch.shell(&line);
    assert_eq!(ran.status, status, "{origin}: {line}\n{}", ran.stderr);
    Some(ran)
}

fn matches(output: &str, shown: &str) -> bool {
    let tidy = |text: &str| text.trim().lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>();
    let (output, shown) = (tidy(output), tidy(shown));
    let pieces: Vec<&str> = shown.split("...\n").map(|piece| piece.trim_end_matches(' ')).collect();
    let rest = pieces.iter().try_fold(output.as_str(), |rest, piece| Some(rest.split_once(piece)?.1));
    output.starts_with(pieces[0]) && rest.is_some_and(|rest| rest.is_empty() || shown.ends_with("...\n"))
}

#[test]
fn the_shell_examples_of_the_pages_work() {
    let mut ran = 0;
    for path in pages() {
        let (scratch, origin, page) = (Scratch::new(), path.display().to_string(), fs::read_to_string(&path).unwrap());
        for (tags, contents) in blocks(&page) {
            let joined = contents.replace("\\\n", "");
            if let Some((_, name)) = tags.split_once("file=") {
                scratch.write(name, format!("{contents}\n"));
            } else if ["sh", "bash", "shell"].contains(&tags) {
                ran += joined.lines().filter_map(|line| run(&scratch, &origin, line)).count();
            } else if tags == "console" {
                for example in format!("\n{joined}").split("\n$ ").skip(1) {
                    let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
                    let Some(done) = run(&scratch, &origin, line) else { continue };
                    let output = done.text() + &done.stderr;
                    assert!(matches(&output, shown), "{origin}: `{line}` prints:\n{output}");
                    ran += 1;
                }
            }
        }
    }
    assert!(ran > 10, "only {ran} examples were found");
}

#[test]
fn the_examples_of_help_work() {
    for command in Scratch::new().commands() {
        let scratch = Scratch::new();
        let help = scratch.spvlab(&format!("{command} --help")).ok().text();
        let examples = help.split_once("Examples:\n").unwrap().1.lines();
        assert!(examples.filter_map(|line| run(&scratch, &command, line.trim())).count() > 0, "{command}");
    }
}

#[test]
fn every_page_with_rust_in_it_is_a_doc_test() {
    let library = fs::read_to_string(root().join("src/lib.rs")).unwrap();
    for path in pages() {
        let name = path.strip_prefix(root()).unwrap().to_string_lossy().replace('\\', "/");
        let has_rust = blocks(&fs::read_to_string(&path).unwrap()).any(|(tags, _)| tags == "rust");
        assert!(!has_rust || library.contains(&format!("include_str!(\"../{name}\")")), "src/lib.rs lacks {name}");
    }
}
