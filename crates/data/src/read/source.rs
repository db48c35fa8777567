//! From a path or a stream to UTF-8 bytes, or to a file of a binary format.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use rkbs_kernel::{Result, Setting, error};
use rkbs_output::text::printable;

use super::binary::Format;
use super::compression::decompressed;
use super::foreign::{MAGIC_BYTES, refuse_binary};
use rkbs_table::text::quoted;

const BUFFER_BYTES: usize = 128 << 10;

/// Where data comes from: a path, which converts into this, or any stream.
pub struct Source<'a> {
    name: Arc<str>,
    origin: Origin<'a>,
}

enum Origin<'a> {
    Path(PathBuf),
    Stream(Box<dyn Read + 'a>),
}

pub(super) enum Content<'a> {
    Text(Box<dyn BufRead + 'a>),
    Binary(Format, File),
}

impl<'a> Source<'a> {
    /// A stream, such as standard input, with the name that messages give it.
    pub fn stream(name: &str, stream: impl Read + 'a) -> Self {
        Self::new(name, Origin::Stream(Box::new(stream)))
    }

    fn new(name: &str, origin: Origin<'a>) -> Self {
        Self { name: printable(name).into(), origin }
    }

    pub(super) fn name(&self) -> Arc<str> {
        self.name.clone()
    }

    /// The content, decompressed. Text is UTF-8 unless `encoding` or a byte-order mark says otherwise.
    pub(super) fn open(self, encoding: Option<&str>) -> Result<Content<'a>> {
        let known = |name: &str| {
            Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
                let examples = "utf-8, utf-16le, latin1, windows-1251 or shift_jis";
                error!(
                    Parameter,
                    (Setting::Encoding.to(quoted(name)), " is unknown"),
                    hint = format!("try {examples}")
                )
            })
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        let encoding = encoding.map(known).transpose()?;
        // UTF-8 passes through undecoded, so that an invalid byte is reported and not replaced.
        decoder.encoding(encoding.filter(|&encoding| encoding != encoding_rs::UTF_8));
        decoder.utf8_passthru(true).bom_override(true).strip_bom(true);
        let stream: Box<dyn Read + 'a> = match self.origin {
            Origin::Path(path) => {
                let file = File::open(path)?;
                let start = first_bytes(&file)?;
                if let Some(format) = Format::of(&start)
                    && file.metadata()?.is_file()
                {
                    return Ok(Content::Binary(format, file));
                }
                Box::new(Cursor::new(start).chain(file))
            }
            Origin::Stream(stream) => stream,
        };
        let mut rest = decompressed(stream)?;
        let start = first_bytes(&mut rest)?;
        refuse_binary(&start)?;
        let format = Format::of(&start);
        let mut bytes = Cursor::new(start).chain(rest);
        if let Some(format) = format {
            // Both formats are read from their end.
            let mut file = tempfile::tempfile()?;
            io::copy(&mut bytes, &mut file)?;
            return Ok(Content::Binary(format, file));
        }
        Ok(Content::Text(Box::new(BufReader::with_capacity(BUFFER_BYTES, decoder.build(bytes)))))
    }
}

fn first_bytes(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    stream.take(MAGIC_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

impl<P: AsRef<Path>> From<P> for Source<'_> {
    fn from(path: P) -> Self {
        Self::new(&path.as_ref().to_string_lossy(), Origin::Path(path.as_ref().into()))
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.name).finish()
    }
}
