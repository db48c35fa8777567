//! The Banach SVM at p = 1.5 on 1,024 nodes, against LIBSVM's RBF SVM of the same sigma and C.
//!
//! Arguments: a training and a test file in svmlight format, a Python that has libsvm-official
//! (`python3`), sigma (0.5) and C (32). The defaults suit ijcnn1.

use std::error::Error;
use std::path::Path;
use std::process::Command;

use rkbs_benches::{peak_megabytes, timed};
use rkbs_data::Reader;
use rkbs_kernel::space::AnySpace;
use rkbs_solver::BanachSvc;

/// Prints the seconds of the fit alone, and the test accuracy.
const PEER: &str = "
import sys, time
from libsvm import svmutil as svm
problem = svm.svm_problem(*svm.svm_read_problem(sys.argv[1], return_scipy=True))
parameters = svm.svm_parameter(sys.argv[3])
start = time.perf_counter()
model = svm.svm_train(problem, parameters)
seconds = time.perf_counter() - start
print(seconds, svm.svm_predict(*svm.svm_read_problem(sys.argv[2]), model, '-q')[1][0])
";

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let (train, test) = arguments.next().zip(arguments.next()).ok_or("name two data files")?;
    let python = arguments.next().unwrap_or("python3".into());
    let sigma: f64 = arguments.next().map_or(Ok(0.5), |sigma| sigma.parse())?;
    let c: f64 = arguments.next().map_or(Ok(32.0), |c| c.parse())?;

    let (data, held) =
        (Reader::new().read(Path::new(&train))?, Reader::new().read(Path::new(&test))?);
    let (labels, truth) = (data.class_labels()?, held.class_labels()?);
    let space: AnySpace = format!("rbf:sigma={sigma},p=1.5,nodes=1024").parse()?;
    let (model, seconds) = timed(|| BanachSvc::new(space).c(c).fit(data.points(), &labels));
    let model = model?;
    let right =
        model.predict(held.points())?.iter().zip(&truth).filter(|pair| pair.0 == pair.1).count();
    let (accuracy, gap) = (100.0 * right as f64 / truth.len() as f64, model.report().gap());
    println!(
        "rkbs   {seconds:6.2} s  accuracy {accuracy:.2}%  gap {gap:.1e}  {:.0} MB",
        peak_megabytes()
    );

    let options = format!("-q -m 1000 -c {c} -g {}", 0.5 / (sigma * sigma));
    let peer = Command::new(python).args(["-c", PEER, &train, &test, &options]).output()?;
    let report = String::from_utf8(peer.stdout)?;
    let (peer_seconds, accuracy) =
        report.trim().split_once(' ').ok_or_else(|| String::from_utf8_lossy(&peer.stderr))?;
    let (peer_seconds, accuracy): (f64, f64) = (peer_seconds.parse()?, accuracy.parse()?);
    println!("LIBSVM {peer_seconds:6.2} s  accuracy {accuracy:.2}%");
    println!("rkbs takes {:.2} of LIBSVM's time", seconds / peer_seconds);
    Ok(())
}
