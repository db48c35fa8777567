//! From a path or a stream to UTF-8 bytes.

use std::cell::Cell;
use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use bzip2::bufread::MultiBzDecoder;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;
use rkbs_kernel::{Error, Result, error};

use super::limits::{FREE_EXPANSION_BYTES, MAX_EXPANSION, MAX_XZ_KIB};
use crate::text::{Printable, quoted};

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

impl<'a> Source<'a> {
    /// A stream, such as standard input, with the name that messages give it.
    pub fn stream(name: &str, stream: impl Read + 'a) -> Self {
        Self::new(name, Origin::Stream(Box::new(stream)))
    }

    fn new(name: &str, origin: Origin<'a>) -> Self {
        Self { name: Printable(name).to_string().into(), origin }
    }

    pub(super) fn name(&self) -> Arc<str> {
        self.name.clone()
    }

    /// The text, decompressed. It is UTF-8 unless `encoding` or a byte-order mark says otherwise.
    pub(super) fn open(self, encoding: Option<&str>) -> Result<Box<dyn BufRead + 'a>> {
        let known = |name: &str| {
            Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
                let examples = "utf-8, utf-16le, latin1, windows-1251 or shift_jis";
                error!(Parameter, "--encoding {} is unknown; try {examples}", quoted(name))
            })
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        let encoding = encoding.map(known).transpose()?;
        // UTF-8 passes through undecoded, so that an invalid byte is reported and not replaced.
        decoder.encoding(encoding.filter(|&encoding| encoding != encoding_rs::UTF_8));
        decoder.utf8_passthru(true).bom_override(true).strip_bom(true);
        let bytes = decompressed(match self.origin {
            Origin::Path(path) => Box::new(File::open(path)?),
            Origin::Stream(stream) => stream,
        })?;
        Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, decoder.build(bytes))))
    }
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

fn decompressed<'a>(mut stream: Box<dyn Read + 'a>) -> Result<Box<dyn Read + 'a>> {
    let mut magic = Vec::new();
    stream.by_ref().take(6).read_to_end(&mut magic)?;
    let whole = Cursor::new(magic.clone()).chain(stream);
    let consumed = Rc::new(Cell::new(0));
    let counted = |inner| BufReader::new(Counted { inner, bytes: consumed.clone() });
    let (format, decoder): (_, Box<dyn Read + 'a>) = match magic[..] {
        [0x1f, 0x8b, ..] => ("gzip", Box::new(MultiGzDecoder::new(counted(whole)))),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => {
            ("bzip2", Box::new(MultiBzDecoder::new(counted(whole))))
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0] => {
            ("xz", Box::new(XzReader::new_mem_limit(counted(whole), true, MAX_XZ_KIB)))
        }
        [b'P', b'K', 3, 4, ..] => {
            return Err(error!(
                Data,
                "this is a zip archive or a workbook; unpack it or save as CSV"
            ));
        }
        _ => return Ok(Box::new(whole)),
    };
    Ok(Box::new(Expanding { format, decoder, consumed, produced: 0 }))
}

/// Counts the bytes that a decoder takes.
struct Counted<R> {
    inner: R,
    bytes: Rc<Cell<u64>>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.bytes.update(|sum| sum + count as u64))
    }
}

/// A decoder that stops at a decompression bomb, and says which format failed.
struct Expanding<'a> {
    format: &'static str,
    decoder: Box<dyn Read + 'a>,
    consumed: Rc<Cell<u64>>,
    produced: u64,
}

impl Read for Expanding<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let format = self.format;
        let count = self.decoder.read(buffer).map_err(|cause| {
            let message = format!("the {format} data is damaged or cut short ({cause})");
            io::Error::new(cause.kind(), message)
        })?;
        self.produced += count as u64;
        if self.produced > FREE_EXPANSION_BYTES + MAX_EXPANSION * self.consumed.get() {
            return Err(io::Error::other(error!(
                Limit,
                "the {format} data expands past the limit of {MAX_EXPANSION} times its size; if \
                 that is as it should be, decompress it first"
            )));
        }
        Ok(count)
    }
}

/// Recovers an error of ours that travelled through `Read`.
pub(super) fn from_io(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(Error::from)
}
