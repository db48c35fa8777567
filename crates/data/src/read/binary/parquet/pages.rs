//! The pages of a column, checked before a decoder takes memory on their word.

use std::fmt::Display;

use parquet::basic::Compression;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result as Decoded};
use parquet::file::metadata::ColumnChunkMetaData;
use rkbs_kernel::{Error, Result, error};
use rkbs_output::text::printable;

pub(super) fn damaged(cause: impl Display) -> Error {
    error!(Data, "this is a damaged Parquet file ({})", printable(&format!("{cause:.200}")))
}

pub(super) struct CheckedPages {
    pages: Box<dyn PageReader>,
    /// The size that the file states for all of them.
    bytes: usize,
}

impl CheckedPages {
    pub fn new(pages: Decoded<Box<dyn PageReader>>, stored: &ColumnChunkMetaData) -> Result<Self> {
        let codec = match stored.compression() {
            Compression::BROTLI(_) => "Brotli",
            Compression::LZ4 | Compression::LZ4_RAW => "LZ4",
            Compression::LZO => "LZO",
            _ => {
                let bytes = stored.uncompressed_size() as usize;
                return Ok(Self { pages: pages.map_err(damaged)?, bytes });
            }
        };
        Err(error!(
            Data,
            "this Parquet file is compressed with {codec}",
            hint = "save it with Snappy, Zstandard or gzip"
        ))
    }

    fn is_plausible(&self, page: &Page) -> bool {
        let bytes = page.buffer().len();
        bytes <= self.bytes && (!page.is_dictionary_page() || page.num_values() as usize <= bytes)
    }
}

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Decoded<Option<Page>> {
        match self.pages.get_next_page()? {
            Some(page) if !self.is_plausible(&page) => {
                Err(ParquetError::General("a page is not of the size that is stated".into()))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Decoded<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Decoded<()> {
        self.pages.skip_next_page()
    }
}

impl Iterator for CheckedPages {
    type Item = Decoded<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
