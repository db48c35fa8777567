//! Turns the Rust code of the README and the manual into this crate's doc tests.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=../README.md\ncargo::rerun-if-changed=../docs");
    let mut pages = vec![PathBuf::from("../README.md")];
    for entry in fs::read_dir("../docs")? {
        pages.push(entry?.path());
    }
    let mut modules = String::new();
    for page in pages.iter().filter(|page| page.extension().is_some_and(|end| end == "md")) {
        // Readers run the code from the repository's root, and doc tests run from this folder.
        let text = fs::read_to_string(page)?.replace("\"datasets/", "\"../datasets/");
        let name = page.file_stem().unwrap_or_default().to_string_lossy().replace('-', "_");
        modules += &format!("#[doc = {text:?}]\nmod {} {{}}\n", name.to_lowercase());
    }
    let folder = env::var_os("OUT_DIR").unwrap_or_default();
    fs::write(Path::new(&folder).join("manual.rs"), modules)
}
