//! Prints the best time in seconds to read a data file, for `read_sklearn.py`.

use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: timed_read FILE")?);
    let (data, seconds) = rkbs_benches::fastest(0.5, || rkbs::data::Reader::new().read(&*path));
    data?;
    println!("{seconds}");
    Ok(())
}
