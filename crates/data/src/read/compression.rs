//! gzip, bzip2 and xz.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::rc::Rc;

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;
use lzma_rust2::XzReader;
use rkbs_kernel::{Error, Result, error};

use crate::limits::{FREE_EXPANSION_BYTES, MAX_EXPANSION, MAX_XZ_KIB};

pub(super) fn decompressed<'a>(mut stream: Box<dyn Read + 'a>) -> Result<Box<dyn Read + 'a>> {
    let mut magic = Vec::new();
    stream.by_ref().take(6).read_to_end(&mut magic)?;
    let whole = Cursor::new(magic.clone()).chain(stream);
    let consumed = Rc::new(Cell::new(0));
    let counted = |inner| BufReader::new(Counted { inner, bytes: consumed.clone() });
    let (format, decoder): (_, Box<dyn Read + 'a>) = match magic[..] {
        [0x1f, 0x8b, ..] => {
            ("gzip", members(counted(whole), GzDecoder::new, GzDecoder::into_inner))
        }
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => {
            ("bzip2", members(counted(whole), BzDecoder::new, BzDecoder::into_inner))
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0] => {
            ("xz", Box::new(XzReader::new_mem_limit(counted(whole), true, MAX_XZ_KIB)))
        }
        _ => return Ok(Box::new(whole)),
    };
    Ok(Box::new(Expanding { format, decoder, consumed, produced: 0 }))
}

/// The members of a gzip or bzip2 file, one after another. Tapes and some archivers pad them with
/// zeros, which the libraries' own readers of several members refuse.
struct Members<R, D> {
    current: Option<D>,
    open: fn(R) -> D,
    close: fn(D) -> R,
}

fn members<'a, R: BufRead + 'a, D: Read + 'a>(
    input: R,
    open: fn(R) -> D,
    close: fn(D) -> R,
) -> Box<dyn Read + 'a> {
    Box::new(Members { current: Some(open(input)), open, close })
}

impl<R: BufRead, D: Read> Read for Members<R, D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.current {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            if let Some(mut input) = self.current.take().map(self.close)
                && skip_zeros(&mut input)?
            {
                self.current = Some((self.open)(input));
            }
        }
        Ok(0)
    }
}

/// Says whether anything follows them.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let available = input.fill_buf()?;
        match available.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!available.is_empty()),
            zeros => input.consume(zeros),
        }
    }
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
                "the {format} data expands past the limit of {MAX_EXPANSION} times its size",
                hint = "if that is as it should be, decompress it first"
            )));
        }
        Ok(count)
    }
}

/// Recovers an error of ours that travelled through `Read`.
pub(super) fn from_io(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(Error::from)
}
