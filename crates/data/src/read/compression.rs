//! gzip, bzip2 and xz.

use std::cell::Cell;
use std::io::{self, BufReader, Cursor, Read};
use std::rc::Rc;

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;
use rkbs_kernel::{Result, error};

use crate::limits::{FREE_EXPANSION_BYTES, MAX_EXPANSION, MAX_XZ_KIB};

pub(super) fn decompressed<'a>(mut stream: Box<dyn Read + 'a>) -> Result<Box<dyn Read + 'a>> {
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
                "the {format} data expands past the limit of {MAX_EXPANSION} times its size",
                hint = "if that is as it should be, decompress it first"
            )));
        }
        Ok(count)
    }
}
