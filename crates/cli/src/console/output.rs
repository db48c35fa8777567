//! Output files: checked early, and replaced only when whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rkbs::plot::Figure;
use rkbs::{Error, Result};
use rkbs_kernel::{ensure, error};
use rkbs_output::file::Draft;
use same_file::Handle;

use super::exit;

/// Endings that promise a format in which no model and no rows are written.
const OTHER_FORMATS: &str = "xlsx xlsm xlsb xls ods numbers tsv arff parquet feather arrow orc avro \
    db sqlite sqlite3 duckdb h5 hdf5 mat npy npz rds rdata sav dta pkl pickle joblib onnx pmml pt \
    pth safetensors gz tgz bz2 xz zst lz4 zip 7z tar jsonl ndjson xml yaml yml toml html htm pdf \
    doc docx png svg jpg jpeg gif webp bmp tif tiff eps";

/// The files of one run, so that no output replaces an input or another output.
pub struct Paths {
    inputs: Vec<PathBuf>,
    outputs: Vec<Place>,
}

impl Paths {
    /// Takes every file that the command reads, with `-` for standard input.
    pub fn reading<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        let inputs: Vec<PathBuf> = inputs.into_iter().cloned().collect();
        let (piped, files): (Vec<_>, Vec<_>) = inputs.iter().partition(|path| *path == "-");
        ensure!(piped.len() < 2, Parameter, "only one input can be -, the standard input");
        for path in files {
            let cannot_read = |cause| error!(Io, "cannot read {path:?}: {cause}");
            let is_folder = fs::metadata(path).map_err(cannot_read)?.is_dir();
            ensure!(!is_folder, Io, "cannot read {path:?}: it is a folder");
        }
        Ok(Self { inputs, outputs: Vec::new() })
    }

    /// Checks now that a model can be written later.
    pub fn output(&mut self, path: &Path) -> Result<Output> {
        let output = self.reserve(path)?;
        refuse_format(path, "csv", "a model", ".model")?;
        Ok(output)
    }

    /// Checks now that lines of text can be written later.
    pub fn text(&mut self, path: &Path) -> Result<Output> {
        let output = self.reserve(path)?;
        refuse_format(path, "json", "text", ".txt, or for CSV in .csv")?;
        Ok(output)
    }

    /// Like [`Self::output`], for an option that may be absent.
    pub fn optional(&mut self, path: Option<&Path>) -> Result<Option<Output>> {
        path.map(|path| self.output(path)).transpose()
    }

    /// Checks now that [`Output::draw`] can write this file later, if one is named.
    pub fn picture(&mut self, path: Option<&Path>) -> Result<Option<Output>> {
        path.map(Figure::check_path).transpose()?;
        path.map(|path| self.reserve(path)).transpose()
    }

    /// Whether an output takes up stdout, so that the summary must give way.
    pub fn uses_stdout(&self) -> bool {
        self.outputs.contains(&Place::Stdout)
    }

    /// Checks now that a file can be written later, whatever its name promises.
    pub fn reserve(&mut self, path: &Path) -> Result<Output> {
        let place = self.claim(path).map_err(|error| cannot_write(path, error))?;
        self.outputs.push(place.clone());
        Ok(Output { path: path.into(), place })
    }

    fn claim(&self, path: &Path) -> Result<Place> {
        let place = Place::of(path)?;
        if let Place::File(file) = &place {
            let is_input = self.inputs.iter().any(|input| is_read_from(input, file));
            ensure!(!is_input, Parameter, "it is also an input");
            ensure!(!self.outputs.contains(&place), Parameter, "it is named for two outputs");
        }
        Ok(place)
    }
}

/// Refuses a name that ends in one of [`OTHER_FORMATS`], or in `also`.
fn refuse_format(path: &Path, also: &str, content: &str, right_ending: &str) -> Result<()> {
    let ending = path.extension().unwrap_or_default();
    match OTHER_FORMATS.split(' ').chain([also]).find(|it| ending.eq_ignore_ascii_case(it)) {
        Some(format) => {
            let error =
                error!(Parameter, "the name promises .{format}, but this output is {content}");
            Err(cannot_write(path, error.hint(format!("end its name in {right_ending}"))))
        }
        None => Ok(()),
    }
}

fn is_read_from(input: &Path, file: &Path) -> bool {
    // Opening a named pipe to look at it would disturb its writer.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let input = if input == "-" { Handle::stdin().ok() } else { handle(input) };
    input.is_some() && input == handle(file)
}

fn cannot_write(path: &Path, error: Error) -> Error {
    error.context(format_args!("cannot write {path:?}"))
}

#[derive(Clone, PartialEq)]
enum Place {
    Stdout,
    /// A device, pipe or open descriptor, which cannot be replaced.
    Stream,
    /// A regular file, with links resolved.
    File(PathBuf),
}

impl Place {
    fn of(path: &Path) -> Result<Self> {
        if ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == *name) {
            return Ok(Self::Stdout);
        }
        let is_descriptor =
            ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name));
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => Err(error!(Io, "it is a folder")),
            Ok(found) if is_descriptor || !found.is_file() => Ok(Self::Stream),
            Ok(found) if found.permissions().readonly() => Err(error!(Io, "it is read-only")),
            _ => Ok(Self::File(Draft::new(path)?.target)),
        }
    }
}

/// A place that was found fit to write to.
pub struct Output {
    path: PathBuf,
    place: Place,
}

impl Output {
    /// The standard output.
    pub fn stdout() -> Self {
        Self { path: "-".into(), place: Place::Stdout }
    }

    /// Whether it is a regular file, and so no terminal.
    pub fn is_file(&self) -> bool {
        matches!(self.place, Place::File(_))
    }

    /// Writes the content. If that fails or is interrupted, an existing file stays as it was.
    pub fn write<T>(&self, content: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        let failed = |cause: io::Error| cannot_write(&self.path, cause.into());
        let fill = |out: &mut dyn Write| -> Result<T> {
            let mut out = BufWriter::with_capacity(1 << 16, Named { out, path: &self.path });
            let result = content(&mut out)?;
            out.flush()?;
            Ok(result)
        };
        match &self.place {
            Place::Stdout => fill(&mut io::stdout()),
            Place::Stream => {
                fill(&mut File::options().append(true).open(&self.path).map_err(failed)?)
            }
            Place::File(file) => {
                let mut draft = Draft::new(file).map_err(failed)?;
                let result = fill(&mut draft.content)?;
                exit::uninterrupted(|| draft.commit()).map_err(failed)?;
                Ok(result)
            }
        }
    }

    /// Writes these bytes.
    pub fn save(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.write(|out| Ok(out.write_all(bytes.as_ref())?))
    }

    /// Writes a picture, as PNG or SVG according to the file's name.
    pub fn draw(&self, figure: &Figure) -> Result<()> {
        self.save(figure.to_bytes(&self.path)?)
    }
}

/// A writer whose errors name its file.
struct Named<'a> {
    out: &'a mut dyn Write,
    path: &'a Path,
}

impl Named<'_> {
    fn explain(&self, cause: io::Error) -> io::Error {
        if cause.kind() == io::ErrorKind::BrokenPipe {
            // Whoever read the output has had enough.
            std::process::exit(0);
        }
        io::Error::new(cause.kind(), cannot_write(self.path, cause.into()))
    }
}

impl Write for Named<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).map_err(|cause| self.explain(cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|cause| self.explain(cause))
    }
}
