//! The q = 4 distance on 10 features and 1,024 nodes, against the same sums in NumPy float64.
//!
//! Arguments: the Python to run (`python3`), and the rows a side (1,000,000).

use std::error::Error;
use std::io::{BufWriter, Write};
use std::process::Command;

use rkbs_benches::{normal, peak_megabytes, timed};
use rkbs_kernel::space::{AnySpace, Discretisation, NodeRequest};
use rkbs_solver::two_sample::Distance;

const FEATURES: usize = 10;
const SIGMA: f64 = 3.0;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let python = arguments.next().unwrap_or("python3".into());
    let rows: usize = arguments.next().map_or(Ok(1_000_000), |rows| rows.parse())?;
    let space: AnySpace = format!("rbf:sigma={SIGMA},q=4,nodes=1024").parse()?;
    let (a, b) = (normal(rows, FEATURES, 0.0, 1.0, 1), normal(rows, FEATURES, 0.1, 1.0, 2));

    let (distance, with_data) = (Distance::new(space.clone()), peak_megabytes());
    let (found, seconds) = timed(|| distance.between(&a, &b));
    let (found, extra) = (found?.distance(), peak_megabytes() - with_data);
    println!("rkbs   {seconds:7.3} s  distance {found:.12}  {extra:.1} MB beyond the data");
    let [small_a, small_b] = [&a, &b].map(|side| side.gather(0..rows / 10));
    let (small, tenth) = timed(|| distance.between(&small_a, &small_b));
    small?;
    println!("a tenth of the rows takes {tenth:.3} s, or 1/{:.1} of the time", seconds / tenth);

    let nodes = Discretisation::new(&space, &NodeRequest::new(FEATURES))?;
    let mut file = BufWriter::new(tempfile::NamedTempFile::new()?);
    for (points, scale) in [(nodes.nodes().points(), SIGMA), (&a, 1.0), (&b, 1.0)] {
        for value in points.as_slice().unwrap_or_default() {
            file.write_all(&(value / scale).to_le_bytes())?;
        }
    }
    file.flush()?;
    let peer = Command::new(python)
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/distance_numpy.py"))
        .arg(file.get_ref().path())
        .arg(rayon::current_num_threads().to_string())
        // The peer runs one batch per thread, which beats threading its matrix products alone.
        .env("OPENBLAS_NUM_THREADS", "1")
        .output()?;
    let report = String::from_utf8(peer.stdout)?;
    let (peer_seconds, peer_distance) =
        report.trim().split_once(' ').ok_or_else(|| String::from_utf8_lossy(&peer.stderr))?;
    let (peer_seconds, peer_distance): (f64, f64) = (peer_seconds.parse()?, peer_distance.parse()?);
    println!("NumPy  {peer_seconds:7.3} s  distance {peer_distance:.12}");
    println!("rkbs is {:.1} times as fast", peer_seconds / seconds);
    Ok(())
}
