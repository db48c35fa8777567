//! Compression, encodings, streaming and limits.

use std::io::{self, Read};

use rkbs_kernel::ErrorKind;

use super::*;

#[test]
fn compressed_files_are_read_whole_or_refused() {
    for (extension, format) in [("gz", "gzip"), ("bz2", "bzip2"), ("xz", "xz")] {
        let bytes = std::fs::read(fixture(&format!("two_streams.{extension}"))).unwrap();
        assert_data(&read(&bytes).unwrap(), &[[1.0, 3.0], [2.0, 1.0]], &["+1", "-1"]);
        assert_data(
            &Reader::new().read(trickle(&bytes)).unwrap(),
            &[[1.0, 3.0], [2.0, 1.0]],
            &["+1", "-1"],
        );
        for end in (6..bytes.len()).filter(|&end| !bytes[end..].starts_with(&bytes[..3])) {
            assert_refused(read(&bytes[..end]), &[format, "cut short"]);
        }
    }
}

#[test]
fn other_formats_are_named_for_what_they_are() {
    for (start, format) in [
        (&b"PK\x03\x04\x14\0"[..], "Excel"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Excel"),
        (b"\x93NUMPY\x01\0v\0{'descr'", "NumPy"),
        (b"PAR1\x15\x04\x15", "Parquet"),
        (b"[{\"a\":1,\"y\":2},{\"a\":3,\"y\":4}]", "JSON"),
        (b"{\"a\": 1, \"y\": 2}\n{\"a\": 3, \"y\": 4}\n", "JSON"),
        (b"[\n  [1, 2],\n  [3, 4]\n]", "JSON"),
    ] {
        assert_refused(read(start), &["this is", format]);
    }
    for header in ["PAR1,PAR2", "[m],[kg]"] {
        assert_data(&read(&format!("{header}\n1,2\n")).unwrap(), &[[1.0]], &["2"]);
    }
}

#[test]
fn other_bytes_may_not_follow_compressed_data() {
    for extension in ["gz", "bz2", "xz"] {
        let bytes = std::fs::read(fixture(&format!("two_streams.{extension}"))).unwrap();
        assert_refused(read(&[&bytes[..], b"1 1:1\n"].concat()), &["damaged"]);
    }
}

/// A stream that gives one byte at a time, as a slow pipe may.
fn trickle(bytes: &[u8]) -> Source<'_> {
    struct Trickle<'a>(&'a [u8]);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.by_ref().take(1).read(buffer)
        }
    }
    Source::stream("pipe", Trickle(bytes))
}

#[test]
fn tiny_files_and_slow_pipes_are_read() {
    assert_data(&read("1,2").unwrap(), &[[1.0]], &["2"]);
    assert_data(&Reader::new().no_label().read(source("7")).unwrap(), &[[7.0]], &[]);
    assert_refused(Reader::new().read(trickle(b"\xef\xbb\xbf1 1:1\r\n1 x\r\n")), &["pipe: line 2"]);
    assert_refused(Reader::new().read("no such file"), &["no such file: "]);
}

#[test]
fn other_encodings_are_named_and_never_guessed() {
    let latin = b"a,y\n1,\xe9rable\n";
    assert_refused(read(latin), &["line 2", "`encoding"]);
    assert_refused(Reader::new().encoding("utf-8").read(source(latin)), &["line 2"]);
    assert_refused(Reader::new().encoding("runes").read(source(latin)), &["\"runes\""]);
    assert_data(
        &Reader::new().encoding("latin1").read(source(latin)).unwrap(),
        &[[1.0]],
        &["érable"],
    );

    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_data(&read(&utf16("\u{feff}a\ty\r\n1\térable\r\n")).unwrap(), &[[1.0]], &["érable"]);
    assert_refused(read(&utf16("a,y\n1,oak\n")), &["`encoding=utf-16le`"]);
}

/// One line, for ever.
struct Endless(&'static [u8], usize);

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (&self.0[self.1..]).read(buffer)?;
        self.1 = (self.1 + count) % self.0.len();
        Ok(count)
    }
}

#[test]
fn chunks_are_bounded_on_an_endless_stream() {
    let reader = trained_on(&read("1,2,0").unwrap());
    for line in [&b"1 1:1 2:2\n"[..], b"1,2,1\n"] {
        let chunks = reader.chunks(Source::stream("endless", Endless(line, 0))).unwrap();
        assert!(chunks.has_labels());
        let sizes: Vec<_> = chunks.take(3).map(|chunk| chunk.unwrap().points().len()).collect();
        assert_eq!(sizes, [16_384; 3]);
    }
}

#[test]
fn chunks_agree_and_end_at_an_error() {
    let text = "1 1:7\n".repeat(20_000) + "1 0:1 1:7\n1 1:?\n";
    let mut chunks = Reader::new().drop_missing(true).chunks(source(&text)).unwrap();
    for chunk in chunks.by_ref() {
        assert!(chunk.unwrap().points().iter().all(|row| row.get(1) == 7.0));
    }
    assert_eq!((chunks.dropped(), chunks.notes().len()), (1, 1));
    let results: Vec<_> = Reader::new().chunks(source(&text)).unwrap().map(|c| c.is_ok()).collect();
    assert_eq!(results, [true, false]);
}

#[test]
fn limits_are_refused() {
    let assert_limit = |source: Source, part| {
        let result = Reader::new().read(source);
        assert_eq!(result.as_ref().unwrap_err().kind(), ErrorKind::Limit);
        assert_refused(result, &[part]);
    };
    assert_limit(Source::stream("endless", io::repeat(b'1')), "line 1 is longer");
    assert_limit(source(&"1,".repeat(2_000_001)), "columns");
    assert_limit(source(&format!("{} 1:1", "x".repeat(1025))), "1024 bytes");
    // Each copy is 10 MB of comments.
    assert_limit(source(&std::fs::read(fixture("bomb.bz2")).unwrap().repeat(100)), "expands");
}
