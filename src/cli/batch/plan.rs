//! Turns operands, `-o` and `--out-dir` into the list of files to read and to write.

use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::api::flags::{Arguments, Flag};
use crate::cli::console::{Console, STANDARD};
use crate::cli::{Contents, Stream};
use crate::diagnostic::{Diagnostic, Error};

pub const OUTPUT: Flag = Flag::valued("-o", "FILE", "Write to this file; - is standard output");
pub const OUT_DIR: Flag = Flag::valued("--out-dir", "DIR", "Write into this folder, which mirrors the inputs");
pub const THREADS: Flag = Flag::valued("-j", "N", "Work on N files at once; the default is one a core");

/// Other names of standard output. Opening one anew would lose what the stream already holds.
const STANDARD_OUTPUT: [&str; 3] = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

/// The two forms of a module in a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Binary,
    Assembly,
}

impl Form {
    fn extension(self) -> &'static str {
        match self {
            Self::Binary => "spv",
            Self::Assembly => "spvasm",
        }
    }

    fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Binary, Self::Assembly].into_iter().find(|form| extension.eq_ignore_ascii_case(form.extension()))
    }

    /// The name of the output made from the input `name`.
    fn rename(self, name: &Path) -> PathBuf {
        match Self::of(name) {
            Some(form) if form == self => name.into(),
            Some(_) => name.with_extension(self.extension()),
            None => [name.as_os_str(), self.extension().as_ref()].join(".".as_ref()).into(),
        }
    }
}

/// What a command reads and writes.
pub struct Traffic {
    /// What to take from a folder. With both, a listing beside its binary is passed over.
    pub reads: &'static [Form],
    pub writes: Option<Form>,
    /// Where a lone input's output goes when no flag says.
    pub default_output: Option<&'static str>,
}

pub struct Job {
    pub input: PathBuf,
    pub output: Option<PathBuf>,
}

pub struct Plan {
    pub jobs: Vec<Job>,
    pub threads: Option<usize>,
    /// Whether there is a folder or more than one operand, so that results must name their file.
    pub is_batch: bool,
    pub makes_folders: bool,
}

/// The flags that a plan is made from. Take them first, so that the command's options get the rest.
pub struct Destination {
    file: Option<PathBuf>,
    folder: Option<PathBuf>,
    threads: Option<usize>,
}

impl Destination {
    pub fn take(arguments: &mut Arguments) -> Result<Self, Error> {
        let mut take = |flag: Flag| {
            let is_known = arguments.known.iter().any(|known| known.name == flag.name);
            is_known.then(|| arguments.take(&[flag.name]))?
        };
        let [file, folder] = [OUTPUT, OUT_DIR].map(|flag| take(flag).map(|flag| PathBuf::from(flag.value())));
        let threads = take(THREADS).map(|flag| flag.number::<usize>()).transpose()?.filter(|&threads| threads > 0);
        if file.is_some() && folder.is_some() {
            return Err(Error::usage("give `-o` or `--out-dir`, not both"));
        }
        let is_standard = |file: &Path| STANDARD_OUTPUT.iter().any(|name| file == Path::new(name));
        let file = file.map(|file| if is_standard(&file) { STANDARD.into() } else { file });
        Ok(Self { file, folder, threads })
    }

    /// What `-o` named.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    pub fn is_given(&self) -> bool {
        self.file.is_some() || self.folder.is_some()
    }

    pub fn plan(self, console: &Console<'_>, operands: &[String], traffic: &Traffic) -> Result<Plan, Error> {
        if operands.is_empty() && console.host.is_terminal(Stream::Input) {
            return Err(Error::usage("no input: name a file or a folder, or `-` for standard input"));
        }
        let standard = [STANDARD.to_owned()];
        let operands = if operands.is_empty() { &standard } else { operands };
        let (mut jobs, mut is_batch) = (Vec::new(), operands.len() > 1);
        for operand in operands.iter().map(Path::new) {
            let is_standard = operand.as_os_str() == STANDARD;
            if is_standard && self.folder.is_some() {
                return Err(Error::usage("standard input has no name for `--out-dir` to use; give `-o`"));
            }
            match if is_standard { None } else { console.host.contents(operand) } {
                Some(contents) => {
                    is_batch = true;
                    let modules = self.modules_among(operand, &contents, traffic.reads)?;
                    jobs.extend(modules.iter().map(|name| self.job(operand.join(name), name, traffic)));
                    // Reading such a folder fails with the reason, as reading a bad file does.
                    let mut unreadable = contents.unreadable;
                    unreadable.sort_unstable();
                    jobs.extend(unreadable.iter().map(|name| Job { input: operand.join(name), output: None }));
                }
                None => jobs.push(self.job(operand.into(), operand.file_name().unwrap_or_default().as_ref(), traffic)),
            }
        }
        if is_batch && self.folder.is_none() && jobs.iter().any(|job| job.output.is_some()) {
            return Err(Error::usage("a folder or several inputs need `--out-dir DIR`"));
        }
        refuse_shared_outputs(&jobs)?;
        Ok(Plan { jobs, threads: self.threads, is_batch, makes_folders: self.folder.is_some() })
    }

    fn job(&self, input: PathBuf, name: &Path, traffic: &Traffic) -> Job {
        let output = traffic.writes.and_then(|form| match &self.folder {
            Some(folder) => Some(folder.join(form.rename(name))),
            None => self.file.clone().or(traffic.default_output.map(PathBuf::from)),
        });
        Job { input, output }
    }

    /// The modules among a folder's files, in order. An earlier run's outputs are not inputs.
    fn modules_among(&self, folder: &Path, contents: &Contents, forms: &[Form]) -> Result<Vec<PathBuf>, Error> {
        let Contents { files, unreadable } = contents;
        let outputs = self.folder.as_deref().and_then(|outputs| inside(outputs, folder));
        let all: FxHashSet<&Path> = files.iter().map(PathBuf::as_path).collect();
        let is_module = |file: &&PathBuf| match Form::of(file) {
            _ if outputs.as_ref().is_some_and(|outputs| file.starts_with(outputs)) => false,
            Some(Form::Assembly) if forms.contains(&Form::Binary) && all.contains(&*Form::Binary.rename(file)) => false,
            form => form.is_some_and(|form| forms.contains(&form)),
        };
        let mut modules: Vec<PathBuf> = files.iter().filter(is_module).cloned().collect();
        if modules.is_empty() && unreadable.is_empty() {
            let wanted = forms.iter().map(|form| form.extension()).collect::<Vec<_>>().join(" or .");
            let message = format!("the folder `{}` holds no .{wanted} file", folder.display());
            return Err(Diagnostic::error("input.empty", message).into());
        }
        modules.sort_unstable();
        Ok(modules)
    }
}

/// The way from `folder` down to `path`, if that lies strictly inside it as both are spelt.
fn inside(path: &Path, folder: &Path) -> Option<PathBuf> {
    let tidy = |path: &Path| path.components().filter(|part| *part != Component::CurDir).collect::<PathBuf>();
    tidy(path).strip_prefix(tidy(folder)).ok().filter(|rest| !rest.as_os_str().is_empty()).map(Path::to_owned)
}

fn refuse_shared_outputs(jobs: &[Job]) -> Result<(), Error> {
    let mut writers = FxHashMap::default();
    for job in jobs {
        if let Some(output) = &job.output
            && let Some(other) = writers.insert(output, &job.input)
        {
            let [first, second, output] = [other, &job.input, output].map(|path| path.display());
            return Err(Error::usage(format!("`{first}` and `{second}` would both be written to `{output}`")));
        }
    }
    Ok(())
}
